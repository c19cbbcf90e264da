"""The sentences that a verifier reads for one claim, and how they reach the encoder."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Protocol

from fever_pipeline.core.records import Claim, Sentence, Verdict
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.verification.verdicts import NO_EVIDENCE

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

    from fever_pipeline.models.torch_encoder import TorchEncoder


@dataclass(frozen=True)
class Graph:
    """A claim's distinct sentences in the order read, and their `positions` in the evidence. The
    `setting` is read before the claim."""

    claim: str
    sentences: tuple[Sentence, ...]
    positions: tuple[int, ...]
    setting: str = ""

    def only(self, kept: Sequence[int]) -> "Graph":
        sentences = tuple(self.sentences[i] for i in kept)
        return replace(self, sentences=sentences, positions=tuple(self.positions[i] for i in kept))


class GraphInput(Protocol):
    """One way from claims and evidence to the vectors of a graph's nodes, the claim's first."""

    def graphs(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Graph]:
        """Order the sentences to read."""

    def inputs(self, graph: Graph) -> Sequence[Hashable]:
        """What the encoder must read. Each input gives the vectors of one or more nodes."""

    def encode(self, encoder: Encoder, inputs: Sequence[Any]) -> Sequence["NDArray[Any]"]:
        """(nodes, width) for each input, and after them any states of its tokens."""

    def encode_to_train(self, encoder: "TorchEncoder", inputs: Sequence[Any]) -> Sequence["Tensor"]:
        """The same, with gradients."""

    def signals(self, graph: Graph) -> list[list[float]]:
        """For each node, the numbers that follow its vector."""


def with_empty_graphs(graphs: Sequence[Graph], judged: Iterable[Verdict]) -> list[Verdict]:
    """`judged` are the verdicts of the graphs that have sentences."""
    remaining = iter(judged)
    return [next(remaining) if graph.sentences else NO_EVIDENCE for graph in graphs]

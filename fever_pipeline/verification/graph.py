"""The sentences that a verifier reads for one claim, and how they reach the encoder."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from fever_pipeline.core.records import Sentence
from fever_pipeline.models.spec import Encoder

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

    from fever_pipeline.models.torch_encoder import TorchEncoder


@dataclass(frozen=True)
class Graph:
    """A claim's distinct sentences in the order read, and their `positions` in the evidence."""

    claim: str
    sentences: tuple[Sentence, ...]
    positions: tuple[int, ...]

    @property
    def is_from_context(self) -> bool:
        return any(sentence.passage is not None for sentence in self.sentences)

    def only(self, kept: Sequence[int]) -> "Graph":
        sentences = tuple(self.sentences[i] for i in kept)
        return Graph(self.claim, sentences, tuple(self.positions[i] for i in kept))


class GraphInput(Protocol):
    """One way from claims and evidence to the vectors of a graph's nodes, the claim's first."""

    def graphs(self, claims: Sequence[str], evidence: Sequence[Sequence[Sentence]]) -> list[Graph]:
        """Choose and order the sentences to read."""

    def inputs(self, graph: Graph) -> Sequence[Hashable]:
        """What the encoder must read. Each input gives the vectors of one or more nodes."""

    def encode(self, encoder: Encoder, inputs: Sequence[Any]) -> Sequence["NDArray[Any]"]:
        """(nodes, width) for each input."""

    def encode_to_train(self, encoder: "TorchEncoder", inputs: Sequence[Any]) -> Sequence["Tensor"]:
        """The same, with gradients."""

    def signals(self, graph: Graph) -> list[list[float]]:
        """For each node, the numbers that follow its vector."""

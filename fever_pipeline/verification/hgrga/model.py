"""A trained encoder and head, run on graphs."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fever_pipeline.core.records import Verdict
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.folder import ModelFolder
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.verification.hgrga.graph import Graph, GraphInput, with_empty_graphs
from fever_pipeline.verification.hgrga.heads import Head, new_head
from fever_pipeline.verification.hgrga.network import Reasoning
from fever_pipeline.verification.hgrga.settings import stored_settings
from fever_pipeline.verification.verdicts import verdict_of

Vectors = Mapping[Hashable, Tensor]
"""What the encoder made of each input."""


def load_head(head: Head, model: ModelFolder) -> None:
    try:
        # A verifier that marks no words can be trained on into one that does.
        untrained = {name: v for name, v in head.state_dict().items() if name.startswith("marks.")}
        head.load_state_dict(untrained | {n: torch.from_numpy(v) for n, v in model.head().items()})
    except RuntimeError as error:
        raise model.mismatch() from error


def unique_inputs(graphs: Sequence[Graph], source: GraphInput) -> list[Hashable]:
    return list(dict.fromkeys(each for g in graphs if g.sentences for each in source.inputs(g)))


def node_rows(graph: Graph, source: GraphInput, vectors: Vectors) -> Tensor:
    """(N + 1, encoder width + signals), the claim first."""
    encoded = torch.cat([vectors[each] for each in source.inputs(graph)])
    encoded = encoded[: len(graph.sentences) + 1]
    return torch.cat([encoded, encoded.new_tensor(source.signals(graph))], dim=1)


def pad_nodes(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """A batch of nodes, and the mask of its real sentences."""
    nodes = pad_sequence(list(rows), batch_first=True)
    counts = torch.tensor([len(each) - 1 for each in rows], device=nodes.device)
    return nodes, torch.arange(nodes.shape[1] - 1, device=nodes.device) < counts[:, None]


class VerifierModel:
    def __init__(
        self,
        model: ModelFolder,
        source: GraphInput,
        encoder: Encoder,
        runtime: Runtime,
    ) -> None:
        settings, architecture = stored_settings(model)
        self._source = source
        self._encoder = encoder
        self._head = new_head(self._encoder.width, settings, architecture)
        load_head(self._head, model)
        # In float64, which MPS lacks, a batch's size cannot reach the digits that are reported.
        self._device = "cuda" if runtime.torch_device() == "cuda" else "cpu"
        self._head.to(self._device, torch.float64).eval()

    def encode(self, graphs: Sequence[Graph]) -> Vectors:
        inputs = unique_inputs(graphs, self._source)
        return self.as_vectors(inputs, self._source.encode(self._encoder, inputs))

    @staticmethod
    def as_vectors(inputs: Sequence[Hashable], encoded: Sequence[NDArray[Any]]) -> Vectors:
        return dict(zip(inputs, map(torch.from_numpy, encoded), strict=True))

    @torch.inference_mode()
    def reason(self, graphs: Sequence[Graph], vectors: Vectors) -> tuple[Reasoning, Tensor | None]:
        """The head's reasoning, and each sentence's logit of deciding if the head gives one."""
        nodes, mask = pad_nodes([node_rows(graph, self._source, vectors) for graph in graphs])
        nodes = nodes.to(self._device, torch.float64)
        reasoning: Reasoning = self._head(nodes, mask.to(self._device))
        return reasoning, self._head.deciding(nodes)

    def verdicts(self, graphs: Sequence[Graph], vectors: Vectors | None = None) -> list[Verdict]:
        """A verdict's `deciding` follows the order of its graph's sentences."""
        verdicts = []
        if readable := [graph for graph in graphs if graph.sentences]:
            reasoning, deciding = self.reason(readable, vectors or self.encode(readable))
            for i, row in enumerate(self._head.probabilities(reasoning.scores).tolist()):
                shares = [] if deciding is None else deciding[i].sigmoid().tolist()
                verdicts.append(verdict_of(row, shares[: len(readable[i].sentences)]))
        return with_empty_graphs(graphs, verdicts)

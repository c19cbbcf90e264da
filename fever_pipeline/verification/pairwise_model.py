"""A trained encoder and head, run on graphs."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS, Label, Verdict
from fever_pipeline.models.folder import ModelFolder
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import Pair
from fever_pipeline.verification.hgrga import Head, Reasoning
from fever_pipeline.verification.pairwise_input import SIGNALS, Graph
from fever_pipeline.verification.settings import Architecture, Reading

NO_EVIDENCE = Verdict(
    Label.NOT_ENOUGH_INFO, {label: float(label is Label.NOT_ENOUGH_INFO) for label in LABELS}
)


def new_head(encoder_width: int, reading: Reading, architecture: Architecture) -> Head:
    return Head(encoder_width, SIGNALS if reading.pairs else 0, architecture)


def load_head(head: Head, model: ModelFolder) -> None:
    try:
        head.load_state_dict({name: torch.from_numpy(v) for name, v in model.head().items()})
    except RuntimeError as error:
        raise model.mismatch() from error


def unique_pairs(graphs: Sequence[Graph], reading: Reading) -> list[Pair]:
    return list(
        dict.fromkeys(p for graph in graphs if graph.sentences for p in graph.pairs(reading))
    )


def node_rows(graph: Graph, reading: Reading, vectors: Mapping[Pair, Tensor]) -> Tensor:
    """(N + 1, encoder width + signals), the claim first."""
    encoded = torch.stack([vectors[pair] for pair in graph.pairs(reading)])
    return torch.cat([encoded, encoded.new_tensor(graph.signals(reading))], dim=1)


def pad_nodes(rows: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
    """A batch of nodes, and the mask of its real sentences."""
    nodes = pad_sequence(list(rows), batch_first=True)
    counts = torch.tensor([len(each) - 1 for each in rows], device=nodes.device)
    return nodes, torch.arange(nodes.shape[1] - 1, device=nodes.device) < counts[:, None]


class Judge:
    def __init__(
        self, model: ModelFolder, reading: Reading, architecture: Architecture, runtime: Runtime
    ) -> None:
        self._reading = reading
        self._encoder = runtime.load(model.encoder, model.encoder_changes())
        self._head = new_head(self._encoder.width, reading, architecture)
        load_head(self._head, model)
        # In float64, which MPS lacks, a batch's size cannot reach the digits that are reported.
        self._device = "cuda" if runtime.torch_device() == "cuda" else "cpu"
        self._head.to(self._device, torch.float64).eval()

    def encode(self, graphs: Sequence[Graph]) -> dict[Pair, Tensor]:
        pairs = unique_pairs(graphs, self._reading)
        return dict(zip(pairs, torch.from_numpy(self._encoder.encode(pairs)), strict=True))

    def reason(self, graphs: Sequence[Graph], vectors: Mapping[Pair, Tensor]) -> Reasoning:
        nodes, mask = pad_nodes([node_rows(graph, self._reading, vectors) for graph in graphs])
        with torch.inference_mode():
            reasoning: Reasoning = self._head(
                nodes.to(self._device, torch.float64), mask.to(self._device)
            )
        if not reasoning.scores.isfinite().all():
            raise FeverError(
                "The verifier's output is not a number. Try --device cpu, or retrain it."
            )
        return reasoning

    def verdicts(
        self, graphs: Sequence[Graph], vectors: Mapping[Pair, Tensor] | None = None
    ) -> list[Verdict]:
        rows = []
        if readable := [graph for graph in graphs if graph.sentences]:
            scores = self.reason(readable, vectors or self.encode(readable)).scores
            rows = self._head.probabilities(scores).tolist()
        judged = map(_verdict, rows)
        return [next(judged) if graph.sentences else NO_EVIDENCE for graph in graphs]


def _verdict(row: list[float]) -> Verdict:
    probabilities = {label: round(p, 6) for label, p in zip(LABELS, row, strict=True)}
    return Verdict(LABELS[row.index(max(row))], probabilities)

"""The shipped verifiers' head again, in numpy, for verdicts alone.

Importing torch takes longer than all the rest of a check. `heads.JointHead` is what trains and
explains, and a test holds this equal to it.
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fever_pipeline.core.records import LABELS, Verdict
from fever_pipeline.models.array_layers import gelu, linear
from fever_pipeline.models.folder import Tensors
from fever_pipeline.verification.hgrga.settings import LEAKY_SLOPE, Architecture
from fever_pipeline.verification.verdicts import verdict_of

Array = NDArray[Any]


class ArrayHead:
    """For both graphs with capsules, and one member."""

    def __init__(self, weights: Tensors, architecture: Architecture) -> None:
        self._weights = {
            name.removeprefix("members.0."): value.astype(np.float64)
            for name, value in weights.items()
        }
        self._architecture = architecture

    def verdicts(self, graphs: Sequence[Array]) -> list[Verdict]:
        """Each graph is (N + 1, encoder width), the claim first. Those of one size run together."""
        by_size: dict[int, list[Array]] = {}
        for nodes in graphs:
            by_size.setdefault(len(nodes), []).append(nodes)
        judged = {n: self._verdicts(np.array(own, np.float64)) for n, own in by_size.items()}
        return [next(judged[len(nodes)]) for nodes in graphs]

    def _verdicts(self, nodes: Array) -> Iterator[Verdict]:
        weights = self._weights
        own = self._linear("classifier", gelu(self._linear("pooler", nodes[:, 0])))
        scores = weights["classifier_weight"] * own + weights["graph_weight"] * self._hgrga(nodes)
        deciding = (1 + np.tanh(self._linear("decides", nodes[:, 1:])[..., 0] / 2)) / 2
        shares = _softmax(weights["scale"] * scores + weights["bias"])
        return map(verdict_of, shares.tolist(), deciding.tolist())

    def _hgrga(self, nodes: Array) -> Array:
        nodes = self._linear("narrow", nodes)
        is_claim = np.arange(nodes.shape[1]) == 0
        touches_claim = is_claim[:, None] | is_claim
        edges = {"claim_evidence": touches_claim, "evidence_evidence": ~touches_claim}
        fused = np.dstack([self._graph(kind, nodes, joined) for kind, joined in edges.items()])
        with_claim = np.dstack(np.broadcast_arrays(fused[:, :1], fused[:, 1:]))
        stances = np.tanh(self._linear("fusion", with_claim))
        votes = np.tanh(self._linear("aggregator.vote", stances))
        votes = votes.reshape(*stances.shape[:2], len(LABELS), -1)
        logits = np.zeros(votes.shape[:-1])
        for _ in range(self._architecture.routing_rounds):
            capsules = (_softmax(logits)[..., None] * votes).sum(1)
            length = np.linalg.norm(capsules, axis=-1, keepdims=True)
            capsules *= length / (1 + length**2)
            logits += (votes * capsules[:, None]).sum(-1)
        lengths: Array = np.linalg.norm(capsules, axis=-1)
        return lengths

    def _graph(self, kind: str, nodes: Array, joined: Array) -> Array:
        """Inside a layer, states are (heads, graphs, nodes, width)."""
        edges, last = joined | np.eye(len(joined), dtype=bool), self._architecture.layers - 1
        for layer in range(last + 1):
            name = f"graphs.{kind}.layers.{layer}"
            projected = np.stack([linear(nodes, w) for w in self._weights[f"{name}.projection"]])
            halves = self._weights[f"{name}.attention"].reshape(len(projected), 1, 2, -1)
            shares = halves @ projected.mT
            logits = shares[..., 0, :, None] + shares[..., 1, None, :]
            logits = np.maximum(logits, LEAKY_SLOPE * logits)
            gathered = _softmax(np.where(edges, logits, -np.inf)) @ projected
            nodes = np.maximum(gathered.mean(0) if layer == last else np.dstack([*gathered]), 0)
        return nodes

    def _linear(self, name: str, rows: Array) -> Array:
        return linear(rows, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])


def runs_without_torch(architecture: Architecture) -> bool:
    shape = architecture.graphs, architecture.aggregator, architecture.members
    return shape == ("both", "capsules", 1) and architecture.width is not None


def _softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    shares: Array = powers / powers.sum(-1, keepdims=True)
    return shares

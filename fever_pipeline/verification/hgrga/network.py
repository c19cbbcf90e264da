"""The HGRGA model above the encoder: two graphs, fusion, and capsules."""

from collections.abc import Mapping
from typing import NamedTuple

import torch
from torch import Tensor, nn

from fever_pipeline.verification.hgrga.capsules import Capsules, Pooling
from fever_pipeline.verification.hgrga.graph_attention import GraphAttention, graph_edges


class Reasoning(NamedTuple):
    """`scores` (B, K) are capsule lengths, or a pooling aggregator's logits."""

    scores: Tensor
    attention: dict[str, Tensor]
    agreement: Tensor | None


class Hgrga(nn.Module):
    """Takes encoder vectors, each followed by any signals, and gives a score for each label.

    `narrow` brings a node to `width`. `graphs` are keyed by the kind of their edges.
    """

    def __init__(
        self,
        narrow: nn.Module,
        graphs: Mapping[str, GraphAttention],
        aggregator: Capsules | Pooling,
        encoder_width: int,
        width: int,
        dropout: float,
    ) -> None:
        super().__init__()
        self.encoder_width = encoder_width
        self.dropout = nn.Dropout(dropout)
        self.narrow = narrow
        self.graphs = nn.ModuleDict(graphs)
        self.fusion = nn.Linear(2 * max(len(graphs), 1) * width, width)
        self.aggregator = aggregator

    def forward(self, nodes: Tensor, mask: Tensor) -> Reasoning:
        """`nodes` (B, N + 1, ...) has the claim first; `mask` (B, N) marks real sentences."""
        vectors, signals = nodes[..., : self.encoder_width], nodes[..., self.encoder_width :]
        nodes = self.narrow(torch.cat([self.dropout(vectors), signals], -1))  # X of (1)
        states, attention = {}, {}
        for kind, graph in self.graphs.items():
            states[kind], attention[kind] = graph(nodes, graph_edges(kind, mask))
        fused = torch.cat(list(states.values()) or [nodes], -1)
        claim, sentences = fused[:, :1], fused[:, 1:]
        stances = self.fusion(torch.cat([claim.expand_as(sentences), sentences], -1)).tanh()  # (8)
        scores, agreement = self.aggregator(stances, mask)
        return Reasoning(scores, attention, agreement)

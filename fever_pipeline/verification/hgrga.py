"""The HGRGA model above the encoder: two graphs, fusion, and capsules."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS
from fever_pipeline.verification.capsules import Capsules, Pooling, margin_loss
from fever_pipeline.verification.graph_attention import GraphAttention, graph_edges
from fever_pipeline.verification.settings import GRAPHS, Architecture


class Reasoning(NamedTuple):
    """`scores` (B, K) are capsule lengths, or a pooling aggregator's logits."""

    scores: Tensor
    attention: dict[str, Tensor]
    agreement: Tensor | None


class Hgrga(nn.Module):
    """Nodes are encoder vectors, each followed by `signals` numbers such as its relevance."""

    def __init__(self, encoder_width: int, signals: int, architecture: Architecture) -> None:
        super().__init__()
        width = architecture.width or encoder_width + signals
        if width % architecture.heads:
            raise FeverError(
                f"{architecture.heads} heads do not divide a width of {width}. Change --heads."
            )
        self.encoder_width = encoder_width
        self.dropout = nn.Dropout(architecture.dropout)
        self.narrow = (
            nn.Linear(encoder_width + signals, width) if architecture.width else nn.Identity()
        )
        self.graphs = nn.ModuleDict(
            {
                kind: GraphAttention(width, architecture.heads, architecture.layers)
                for kind in GRAPHS[architecture.graphs]
            }
        )
        self.fusion = nn.Linear(2 * max(len(self.graphs), 1) * width, width)
        self.aggregator = (
            Capsules(width, architecture.capsule_width, architecture.routing_rounds)
            if architecture.aggregator == "capsules"
            else Pooling(width, architecture.aggregator)
        )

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

    def loss(self, nodes: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        scores = self(nodes, mask).scores
        if isinstance(self.aggregator, Capsules):
            return margin_loss(scores, labels)
        return nn.functional.cross_entropy(scores, labels)


class Head(nn.Module):
    """The mean of one or more HGRGA models, with the calibration that makes it probabilities."""

    scale: Tensor
    bias: Tensor

    def __init__(self, encoder_width: int, signals: int, architecture: Architecture) -> None:
        super().__init__()
        self.members = nn.ModuleList(
            Hgrga(encoder_width, signals, architecture) for _ in range(architecture.members)
        )
        self.register_buffer("scale", torch.ones(()))
        self.register_buffer("bias", torch.zeros(len(LABELS)))

    def forward(self, nodes: Tensor, mask: Tensor) -> Reasoning:
        results = [member(nodes, mask) for member in self.members]
        first = results[0]
        return Reasoning(
            _mean([result.scores for result in results]),
            {
                kind: _mean([result.attention[kind] for result in results])
                for kind in first.attention
            },
            None if first.agreement is None else _mean([result.agreement for result in results]),
        )

    def loss(self, nodes: Tensor, mask: Tensor, labels: Tensor) -> Tensor:
        members = [member for member in self.members if isinstance(member, Hgrga)]
        return _mean([member.loss(nodes, mask, labels) for member in members])

    def probabilities(self, scores: Tensor) -> Tensor:
        return (self.scale * scores + self.bias).softmax(-1)


def _mean(tensors: list[Tensor]) -> Tensor:
    return torch.stack(tensors).mean(0)

"""From sentences' stances to a verdict: capsules (9 to 11), and the ablation's alternatives.

Shapes: B claims, N sentences, K labels, stances d wide, capsules d_c wide.
"""

import torch
from torch import Tensor, nn

from fever_pipeline.core.records import LABELS

UPPER_MARGIN, LOWER_MARGIN, ABSENT_WEIGHT = 0.8, 0.2, 0.5


def squash(vectors: Tensor) -> Tensor:
    length: Tensor = vectors.norm(dim=-1, keepdim=True)
    return vectors * length / (1 + length.square())


def margin_loss(lengths: Tensor, allowed: Tensor) -> Tensor:
    """Equation 11, as a mean over the batch. `allowed` (B, K) marks the right labels; of several,
    only the longest capsule has to be long."""
    too_short = (UPPER_MARGIN - (lengths * allowed).amax(-1)).relu() ** 2
    too_long = ABSENT_WEIGHT * ((lengths - LOWER_MARGIN).relu() ** 2 * ~allowed).sum(-1)
    return (too_short + too_long).mean()


def label_loss(logits: Tensor, allowed: Tensor, weights: Tensor | float = 1.0) -> Tensor:
    """Minus the log of the allowed labels' summed probability, as a mean over the batch."""
    losses = -logits.log_softmax(-1).masked_fill(~allowed, -torch.inf).logsumexp(-1)
    return (weights * losses).mean()


class Capsules(nn.Module):
    def __init__(self, width: int, capsule_width: int, rounds: int) -> None:
        super().__init__()
        self.rounds = rounds
        self.vote = nn.Linear(width, len(LABELS) * capsule_width)

    def forward(self, stances: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        """Returns capsule lengths (B, K) and the agreement c after each round (B, rounds, N, K)."""
        votes = self.vote(stances).tanh().unflatten(-1, (len(LABELS), -1))  # (9)
        votes = votes * mask[..., None, None]
        logits = votes.new_zeros(votes.shape[:-1])
        agreement = []
        for _ in range(self.rounds):  # (10), Algorithm 1
            capsules = squash((logits.softmax(-1)[..., None] * votes).sum(1))
            logits = logits + (votes * capsules[:, None]).sum(-1)
            agreement.append(logits.softmax(-1))
        return capsules.norm(dim=-1), torch.stack(agreement, 1)

    def loss(self, lengths: Tensor, allowed: Tensor) -> Tensor:
        return margin_loss(lengths, allowed)


class Pooling(nn.Module):
    """Max, mean or dot-product attention over the stances, then a linear classifier."""

    def __init__(self, width: int, kind: str) -> None:
        super().__init__()
        self.kind = kind
        self.classifier = nn.Linear(width, len(LABELS))
        if kind == "attention":
            self.query = nn.Parameter(torch.zeros(width))

    def forward(self, stances: Tensor, mask: Tensor) -> tuple[Tensor, None]:
        """Returns logits (B, K)."""
        if self.kind == "max":
            pooled = stances.masked_fill(~mask[..., None], -1).amax(1)
        else:
            logits = stances @ self.query if self.kind == "attention" else stances[..., 0] * 0
            pooled = (logits.masked_fill(~mask, -torch.inf).softmax(1)[..., None] * stances).sum(1)
        return self.classifier(pooled), None

    def loss(self, logits: Tensor, allowed: Tensor) -> Tensor:
        return label_loss(logits, allowed)

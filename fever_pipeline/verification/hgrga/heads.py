"""The trained layers above the encoder, from a graph's nodes to logits for the labels."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS
from fever_pipeline.verification.hgrga.capsules import Capsules, Pooling, label_loss
from fever_pipeline.verification.hgrga.graph_attention import GraphAttention
from fever_pipeline.verification.hgrga.network import Hgrga, Reasoning
from fever_pipeline.verification.hgrga.pairwise_input import SIGNALS
from fever_pipeline.verification.hgrga.settings import GRAPHS, Architecture, InputSettings

_AGGREGATOR_WEIGHT, _DECIDING_WEIGHT, _CLASSIFIER_WEIGHT = 0.5, 0.3, 0.2
_MARKING_WEIGHT = 1.0
# The source's words are a few among hundreds.
_MARK_WEIGHTS = (1.0, 8.0)
_TEACHER_SHARE, _TEACHER_TEMPERATURE = 0.65, 2.0


class Targets(NamedTuple):
    """`allowed` (B, K) marks the right labels. `deciding` (B, N) is 1, 0, or NaN where unknown.
    `teacher` (B, K) are another verifier's logits."""

    allowed: Tensor
    deciding: Tensor
    teacher: Tensor | None = None


def build_hgrga(encoder_width: int, signals: int, architecture: Architecture) -> Hgrga:
    width = architecture.width or encoder_width + signals
    if width % architecture.heads:
        raise FeverError(
            f"{architecture.heads} heads do not divide a width of {width}. Change --heads."
        )
    return Hgrga(
        nn.Linear(encoder_width + signals, width) if architecture.width else nn.Identity(),
        {
            kind: GraphAttention(width, architecture.heads, architecture.layers)
            for kind in GRAPHS[architecture.graphs]
        },
        Capsules(width, architecture.capsule_width, architecture.routing_rounds)
        if architecture.aggregator == "capsules"
        else Pooling(width, architecture.aggregator),
        encoder_width,
        width,
        architecture.dropout,
    )


class Head(nn.Module):
    """The mean of one or more HGRGA models. `scale` and `bias` calibrate its scores."""

    scale: Tensor
    bias: Tensor

    def __init__(self, members: list[Hgrga]) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)
        self._aggregator_loss = members[0].aggregator.loss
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

    def loss(self, nodes: Tensor, mask: Tensor, targets: Targets) -> Tensor:
        scores = [member(nodes, mask).scores for member in self.members]
        return _mean([self._aggregator_loss(each, targets.allowed) for each in scores])

    def marking_loss(self, tokens: Tensor, marked: Tensor) -> Tensor:
        return tokens.new_zeros(())

    def probabilities(self, scores: Tensor) -> Tensor:
        return (self.scale * scores + self.bias).softmax(-1)

    def deciding(self, nodes: Tensor) -> Tensor | None:
        """For each sentence (B, N), the logit that it decides the claim, if this head says."""
        return None


class JointHead(Head):
    """HGRGA's scores, added to the logits of the encoder's own classifier on [CLS].

    Training thus starts from all that the encoder knows, and HGRGA learns what to change.
    """

    def __init__(self, members: list[Hgrga], encoder_width: int, marks_words: bool) -> None:
        super().__init__(members)
        if marks_words:
            # At zero every word is as likely as the next, so a whole statement is marked.
            self.marks = nn.Linear(encoder_width, 2)
            nn.init.zeros_(self.marks.weight)
            nn.init.zeros_(self.marks.bias)
        self.pooler = nn.Linear(encoder_width, encoder_width).requires_grad_(False)
        self.classifier = nn.Linear(encoder_width, len(LABELS))
        self.decides = nn.Linear(encoder_width, 1)
        self.classifier_weight = nn.Parameter(torch.tensor(0.5))
        is_bounded = isinstance(members[0].aggregator, Capsules)
        self.graph_weight = nn.Parameter(torch.tensor(3.0 if is_bounded else 0.5))

    def forward(self, nodes: Tensor, mask: Tensor) -> Reasoning:
        reasoning = super().forward(nodes, mask)
        return reasoning._replace(scores=self._summed(self._classify(nodes), reasoning.scores))

    def loss(self, nodes: Tensor, mask: Tensor, targets: Targets) -> Tensor:
        scores = [member(nodes, mask).scores for member in self.members]
        own = self._classify(nodes)
        logits = self._summed(own, _mean(scores))
        loss = label_loss(logits, targets.allowed)
        if targets.teacher is not None:
            softened = (targets.teacher / _TEACHER_TEMPERATURE).softmax(-1)
            taught = nn.functional.cross_entropy(logits / _TEACHER_TEMPERATURE, softened)
            loss = (1 - _TEACHER_SHARE) * loss + _TEACHER_SHARE * _TEACHER_TEMPERATURE**2 * taught
        is_known = ~targets.deciding.isnan()
        deciding = nn.functional.binary_cross_entropy_with_logits(
            self.deciding(nodes)[is_known].float(), targets.deciding[is_known], reduction="sum"
        )
        return (
            loss
            + _AGGREGATOR_WEIGHT
            * _mean([self._aggregator_loss(s, targets.allowed) for s in scores])
            + _DECIDING_WEIGHT * deciding / is_known.sum().clamp(min=1)
            + _CLASSIFIER_WEIGHT * label_loss(own, targets.allowed)
        )

    def deciding(self, nodes: Tensor) -> Tensor:
        logits: Tensor = self.decides(nodes[:, 1:])
        return logits[..., 0]

    def marking_loss(self, tokens: Tensor, marked: Tensor) -> Tensor:
        """`tokens` (T, width) are one sequence's. `marked` (T, 2) says of each whether it is a
        wrong word of the claim, and whether it is what the source says instead; NaN where
        unknown."""
        logits, is_known = self.marks(tokens).float(), ~marked.isnan()
        losses = nn.functional.binary_cross_entropy_with_logits(
            logits,
            marked.nan_to_num(),
            pos_weight=logits.new_tensor(_MARK_WEIGHTS),
            reduction="none",
        )
        return _MARKING_WEIGHT * ((losses * is_known).sum(0) / is_known.sum(0).clamp(min=1)).sum()

    def _classify(self, nodes: Tensor) -> Tensor:
        logits: Tensor = self.classifier(nn.functional.gelu(self.pooler(nodes[:, 0])))
        return logits

    def _summed(self, own: Tensor, scores: Tensor) -> Tensor:
        return self.classifier_weight * own.to(scores) + self.graph_weight * scores


def new_head(encoder_width: int, settings: InputSettings, architecture: Architecture) -> Head:
    signals = SIGNALS if settings.pairs else 0
    members = [
        build_hgrga(encoder_width, signals, architecture) for _ in range(architecture.members)
    ]
    return JointHead(members, encoder_width, settings.settings) if settings.joint else Head(members)


def _mean(tensors: list[Tensor]) -> Tensor:
    return torch.stack(tensors).mean(0)

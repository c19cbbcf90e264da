"""Fits that make probabilities mean what they say: of a head, a verifier and an answer's risk."""

from collections.abc import Callable, Sequence

import torch
from torch import Tensor

from fever_pipeline.core.records import LABELS, Label, Verdict
from fever_pipeline.verification.calibration import (
    BlendedOdds,
    Odds,
    Risk,
    log_odds,
    log_shares,
    risk_features,
)
from fever_pipeline.verification.hgrga.capsules import label_loss
from fever_pipeline.verification.hgrga.heads import Head

# Keeps the fit finite on a dev set so small that the head gets all of it right.
_SHRINKAGE = 0.01
# Draws the odds towards the verifier's own, as strongly as a few rows would.
_PRIOR_ROWS = 3.0


def calibrate(head: Head, scores: Tensor, allowed: Tensor, shift_labels: bool) -> None:
    """Fit a temperature, and with `shift_labels` a bias for each label, by likelihood."""
    scores, allowed = scores.detach().cpu().double(), allowed.cpu()
    log_scale = torch.zeros((), dtype=torch.float64, requires_grad=True)
    bias = torch.zeros(scores.shape[1], dtype=torch.float64, requires_grad=shift_labels)

    def loss() -> Tensor:
        penalty = _SHRINKAGE * (log_scale.exp() ** 2 + (bias**2).sum())
        return len(scores) * label_loss(log_scale.exp() * scores + bias, allowed) + penalty

    _minimise(loss, [log_scale, bias])
    head.scale.copy_(log_scale.detach().exp().float())
    head.bias.copy_(bias.detach().float())


def fitted_odds(
    verdicts: Sequence[Verdict], labels: Sequence[Sequence[Label]], wrong_weight: float = 1.0
) -> Odds:
    """Any of a row's `labels` is right. One that is not supported counts `wrong_weight` times."""
    return _fitted_layer(list(map(log_shares, verdicts)), labels, wrong_weight)[0]


def fitted_blend(
    firsts: Sequence[Verdict],
    seconds: Sequence[Verdict],
    labels: Sequence[Sequence[Label]],
    wrong_weight: float = 1.0,
) -> BlendedOdds:
    rows = [[*log_shares(a), log_odds(b.support)] for a, b in zip(firsts, seconds, strict=True)]
    odds, weights = _fitted_layer(rows, labels, wrong_weight)
    return BlendedOdds(odds, _rounded(weights[:, -1]))


def _fitted_layer(
    rows: Sequence[Sequence[float]], labels: Sequence[Sequence[Label]], wrong_weight: float
) -> tuple[Odds, Tensor]:
    """A row starts with a verdict's `log_shares`. Gives their odds, and every column's weights."""
    logs = torch.tensor(rows, dtype=torch.float64)
    allowed = torch.tensor([[label in own for label in LABELS] for own in labels])
    counts = logs.new_tensor([1 if Label.SUPPORTS in own else wrong_weight for own in labels])
    same = torch.eye(len(LABELS), logs.shape[1], dtype=torch.float64)
    weights, bias = same.clone().requires_grad_(), same.new_zeros(len(LABELS), requires_grad=True)

    def loss() -> Tensor:
        penalty = _PRIOR_ROWS * ((weights - same) ** 2).sum() + _SHRINKAGE * (bias**2).sum()
        return len(logs) * label_loss(logs @ weights.T + bias, allowed, counts) + penalty

    _minimise(loss, [weights, bias])
    first, second, third = map(_rounded, weights[:, : len(LABELS)])
    return Odds((first, second, third), _rounded(bias), len(rows)), weights


def fitted_risk(supports: Sequence[Sequence[float]], is_wrong: Sequence[bool]) -> Risk:
    """`supports` has each answer's statements' probabilities of SUPPORTS."""
    features = torch.tensor(list(map(risk_features, supports)), dtype=torch.float64)
    targets = torch.tensor(is_wrong, dtype=torch.float64)
    weights, bias = (features.new_zeros(size, requires_grad=True) for size in (3, 1))

    def loss() -> Tensor:
        logits = features @ weights + bias
        fit = torch.nn.functional.binary_cross_entropy_with_logits(logits, targets, reduction="sum")
        return fit + (weights**2).sum()

    _minimise(loss, [weights, bias])
    return Risk(_rounded(weights), round(bias.item(), 4), len(supports))


@torch.enable_grad()
def _minimise(loss: Callable[[], Tensor], weights: list[Tensor]) -> None:
    optimizer = torch.optim.LBFGS(weights, max_iter=200, line_search_fn="strong_wolfe")

    def step() -> Tensor:
        optimizer.zero_grad()
        total = loss()
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimizer.step(step)  # type: ignore[no-untyped-call]


def _rounded(values: Tensor) -> tuple[float, float, float]:
    first, second, third = (round(value, 4) for value in values.tolist())
    return first, second, third

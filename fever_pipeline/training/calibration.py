"""Turn a head's scores into probabilities that mean what they say."""

import torch
from torch import Tensor

from fever_pipeline.verification.capsules import label_loss
from fever_pipeline.verification.heads import Head

# Keeps the fit finite on a dev set so small that the head gets all of it right.
_SHRINKAGE = 0.01


@torch.enable_grad()
def calibrate(head: Head, scores: Tensor, allowed: Tensor, shift_labels: bool) -> None:
    """Fit a temperature, and with `shift_labels` a bias for each label, by likelihood."""
    scores, allowed = scores.detach().cpu().double(), allowed.cpu()
    log_scale = torch.zeros((), dtype=torch.float64, requires_grad=True)
    bias = torch.zeros(scores.shape[1], dtype=torch.float64, requires_grad=shift_labels)
    optimizer = torch.optim.LBFGS([log_scale, bias], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimizer.zero_grad()
        logits = log_scale.exp() * scores + bias
        penalty = _SHRINKAGE * (log_scale.exp() ** 2 + (bias**2).sum())
        total = len(logits) * label_loss(logits, allowed) + penalty
        total.backward()  # type: ignore[no-untyped-call]
        return total

    optimizer.step(loss)  # type: ignore[no-untyped-call]
    head.scale.copy_(log_scale.detach().exp().float())
    head.bias.copy_(bias.detach().float())

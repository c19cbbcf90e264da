"""How long and how fast to train."""

from dataclasses import dataclass

_WARM_UP_SHARE = 0.06


@dataclass(frozen=True)
class Schedule:
    """`batch_size` counts examples per update, over all processes and accumulation steps.
    `patience` counts checks of dev accuracy without a new best."""

    learning_rate: float
    batch_size: int
    epochs: int
    patience: int
    checks_per_epoch: int = 1
    accumulation: int = 1
    weight_decay: float = 0.0
    clip_norm: float | None = 1.0
    decay: bool = True
    seed: int = 0

    def rate_at(self, share_done: float) -> float:
        """A linear warm-up and decay, or a constant rate without `decay`."""
        if not self.decay:
            return self.learning_rate
        return self.learning_rate * min(0.1 + share_done / _WARM_UP_SHARE, 1 - share_done)

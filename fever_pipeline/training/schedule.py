"""How long and how fast to train."""

from dataclasses import dataclass

_WARM_UP_SHARE = 0.06


@dataclass(frozen=True)
class Schedule:
    """`batch_size` counts examples per update, over all processes and accumulation steps.
    `patience` counts checks of dev accuracy without a new best. `head_rate` is the learning rate
    of the layers above the encoder, where it differs. `max_steps` ends a run sooner, and the
    rates decay towards that end."""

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
    head_rate: float | None = None
    max_steps: int | None = None

    def rate_share(self, share_done: float) -> float:
        """The share of the full rates: a linear warm-up and decay, or always 1 without `decay`."""
        if not self.decay:
            return 1.0
        return min(0.1 + share_done / _WARM_UP_SHARE, 1 - share_done)

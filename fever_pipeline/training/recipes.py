"""Named sets of training settings."""

from dataclasses import dataclass, replace

from fever_pipeline.models.spec import BERT_BASE, DEBERTA, MINILM
from fever_pipeline.training.schedule import Schedule
from fever_pipeline.verification.settings import Architecture, Reading


@dataclass(frozen=True)
class SelectorRecipe:
    """`across_claims` weighs pairs from different claims, which put all scores on one scale."""

    encoder: str = MINILM
    schedule: Schedule = Schedule(
        1e-3, batch_size=24, epochs=1, patience=3, checks_per_epoch=4, seed=1
    )
    adapter_rank: int = 16
    negatives: int = 2
    across_claims: float = 0.5


@dataclass(frozen=True)
class VerifierRecipe:
    """With `fine_tune` the encoder trains too: its `top_layers` or all, through adapters or, at
    `adapter_rank` 0, whole. `preset` retrieves the evidence. `counterexamples` is the share of
    verifiable claims added again with unrelated evidence, and with weakened evidence."""

    encoder: str = DEBERTA
    reading: Reading = Reading()
    architecture: Architecture = Architecture(members=3)
    schedule: Schedule = Schedule(3e-4, batch_size=64, epochs=6, patience=4, weight_decay=0.1)
    preset: str = "default"
    fine_tune: bool = False
    adapter_rank: int = 8
    top_layers: int | None = None
    counterexamples: float = 0.1
    shift_labels: bool = True


FINE_TUNING = Schedule(
    2e-4, batch_size=32, epochs=2, patience=3, checks_per_epoch=2, accumulation=4
)

_DEFAULT = VerifierRecipe()
VERIFIER_RECIPES = {
    "default": _DEFAULT,
    "fast": replace(_DEFAULT, preset="fast", reading=Reading(sentences=1)),
    "paper": VerifierRecipe(
        encoder=BERT_BASE,
        reading=Reading(pairs=False, sentences=5, margin=None),
        architecture=Architecture(width=None, layers=2, heads=4, capsule_width=10, dropout=0.0),
        # The paper sets no number of epochs: patience ends the run.
        schedule=Schedule(
            3e-5,
            batch_size=256,
            epochs=100,
            patience=10,
            accumulation=32,
            clip_norm=None,
            decay=False,
        ),
        fine_tune=True,
        adapter_rank=0,
        counterexamples=0.0,
        shift_labels=False,
    ),
}

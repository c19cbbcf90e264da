"""Named sets of training settings."""

from dataclasses import dataclass, replace

from fever_pipeline.models.folder import ModelFolder
from fever_pipeline.models.spec import BERT_BASE, DEBERTA, DEBERTA_LARGE, DEBERTA_XSMALL, MINILM
from fever_pipeline.training.schedule import Schedule
from fever_pipeline.verification.hgrga.settings import (
    JOINT_INPUT,
    Architecture,
    InputSettings,
    stored_settings,
)

FINE_TUNING = Schedule(2e-4, batch_size=16, epochs=1, patience=3, head_rate=7e-4)
HEAD_ALONE = Schedule(3e-4, batch_size=64, epochs=6, patience=4, weight_decay=0.1)
# Whole weights would lose what they know at the adapters' rates.
WHOLE_WEIGHTS_RATE = 2e-5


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
    verifiable claims added again with unrelated evidence, and with weakened evidence. `recast` is
    the share of claims with given evidence that are put into the settings of answers. `keep` is
    the share of what the pass changed that stays."""

    encoder: str = DEBERTA
    reading: InputSettings = JOINT_INPUT
    architecture: Architecture = Architecture(dropout=0.1)
    schedule: Schedule = FINE_TUNING
    preset: str = "default"
    fine_tune: bool = True
    adapter_rank: int = 16
    top_layers: int | None = 8
    counterexamples: float = 0.03
    shift_labels: bool = True
    recast: float = 0.0
    keep: float = 1.0


VERIFIER_RECIPES = {
    "default": VerifierRecipe(),
    "fast": VerifierRecipe(
        DEBERTA_XSMALL,
        schedule=replace(FINE_TUNING, learning_rate=4e-4),
        top_layers=None,
    ),
    "accurate": VerifierRecipe(DEBERTA_LARGE, schedule=HEAD_ALONE, fine_tune=False),
    "pairwise": VerifierRecipe(
        reading=InputSettings(),
        architecture=Architecture(members=3),
        schedule=HEAD_ALONE,
        fine_tune=False,
        adapter_rank=8,
        top_layers=None,
        counterexamples=0.1,
    ),
    "paper": VerifierRecipe(
        encoder=BERT_BASE,
        reading=InputSettings(pairs=False, sentences=5, margin=None),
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
        top_layers=None,
        counterexamples=0.0,
        shift_labels=False,
    ),
}


def recipe_like(model: ModelFolder) -> VerifierRecipe:
    """The recipe for going on with a trained verifier: its encoder, its input and its shape.
    A joint one that does not read settings yet learns to."""
    reading, architecture = stored_settings(model)
    name = "pairwise"
    if reading.joint:
        reading = JOINT_INPUT
        name = {DEBERTA_XSMALL: "fast", DEBERTA_LARGE: "accurate"}.get(
            model.encoder.name, "default"
        )
    recipe = VERIFIER_RECIPES[name]
    return replace(recipe, encoder=model.encoder.name, reading=reading, architecture=architecture)


def schedule_for(
    recipe: VerifierRecipe | SelectorRecipe, changed: VerifierRecipe | SelectorRecipe
) -> Schedule:
    """The recipe's schedule, or one that suits what the user's flags train instead."""
    schedule = recipe.schedule
    fine_tunes = [getattr(each, "fine_tune", True) for each in (recipe, changed)]
    if fine_tunes[0] != fine_tunes[1] and schedule.decay:
        schedule = FINE_TUNING if fine_tunes[1] else HEAD_ALONE
    if fine_tunes[1] and recipe.adapter_rank and not changed.adapter_rank:
        head_rate = schedule.head_rate or schedule.learning_rate
        schedule = replace(schedule, learning_rate=WHOLE_WEIGHTS_RATE, head_rate=head_rate)
    return schedule

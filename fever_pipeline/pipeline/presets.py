"""What each preset trades between speed and accuracy. docs/results.md has the measurements."""

from pathlib import Path
from typing import NamedTuple

from fever_pipeline.models.folder import MODELS, SHIPPED_SELECTOR
from fever_pipeline.selection.selector import ShortlistSizes
from fever_pipeline.verification.label_shift import NO_SHIFT, LabelShift, Shift


class Preset(NamedTuple):
    """`margin` is how far below the best a sentence may rank and still be read.
    `context_tokens` bounds what is read of a context for one statement, and so an answer's time."""

    sizes: ShortlistSizes
    margin: float | None = None
    shift: LabelShift = NO_SHIFT
    selector: Path = SHIPPED_SELECTOR
    context_tokens: int | None = None


PRESETS = {
    "default": Preset(
        ShortlistSizes(16, hop_shortlist=2, passage_shortlist=24, first_look=6),
        2.5,
        LabelShift(
            wikipedia=Shift(0, 0.3),
            documents=Shift(2.2, sharpness=(2.5, 0.7, 2)),
            context=Shift(0.5),
            given=Shift(0.5, -1),
        ),
        context_tokens=256,
    ),
    "accurate": Preset(
        ShortlistSizes(16, hop_shortlist=2, passage_shortlist=24),
        None,
        LabelShift(documents=Shift(1, -0.4), context=Shift(2 / 3, -0.8 / 3), given=Shift(1, -0.4)),
    ),
    "fast": Preset(
        ShortlistSizes(16, hop_shortlist=2, passage_shortlist=16, first_look=6),
        2.0,
        LabelShift(wikipedia=Shift(0, 0.3), documents=Shift(0.5), given=Shift(0.5)),
        MODELS / "selector-fast",
    ),
}


def shipped_verifier(preset: str) -> Path:
    return MODELS / f"verifier-{preset}"


def verifier_name(choice: str | Path) -> str | Path:
    """A preset's name stands for its shipped model alone, unless a folder has that name."""
    is_preset = isinstance(choice, str) and choice in PRESETS and not Path(choice).is_dir()
    return shipped_verifier(str(choice)) if is_preset else choice

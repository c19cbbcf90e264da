"""What each preset trades between speed and accuracy. docs/results.md has the measurements."""

from pathlib import Path
from typing import NamedTuple

from fever_pipeline.models.folder import MODELS, SHIPPED_SELECTOR
from fever_pipeline.selection.selector import ShortlistSizes


class Preset(NamedTuple):
    """`margin` is how far below the best a sentence of FEVER's corpus may rank and still be
    read."""

    sizes: ShortlistSizes
    margin: float | None = None
    selector: Path = SHIPPED_SELECTOR


PRESETS = {
    "default": Preset(
        ShortlistSizes(16, hop_shortlist=2, passage_shortlist=24, ranked_first=6), 2.5
    ),
    "accurate": Preset(ShortlistSizes(16, hop_shortlist=2, passage_shortlist=24)),
    "fast": Preset(
        ShortlistSizes(16, hop_shortlist=2, passage_shortlist=16, ranked_first=6),
        2.0,
        MODELS / "selector-fast",
    ),
}


def shipped_verifier(preset: str) -> Path:
    return MODELS / f"verifier-{preset}"


def verifier_name(choice: str | Path) -> str | Path:
    """A preset's name stands for its shipped model alone, unless a folder has that name."""
    is_preset = isinstance(choice, str) and choice in PRESETS and not Path(choice).is_dir()
    return shipped_verifier(str(choice)) if is_preset else choice

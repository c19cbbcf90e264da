"""What each preset trades between speed and accuracy. docs/results.md has the measurements."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fever_pipeline.models.folder import MODELS, SHIPPED_SELECTOR
from fever_pipeline.models.spec import MDEBERTA
from fever_pipeline.selection.selector import ShortlistSizes


class Preset(NamedTuple):
    """`margin` is how far below the best a sentence of FEVER's corpus may rank and still be
    read. Unless it `reads_any_language`, a statement that is not English is left unchecked."""

    verifier: str | Path
    sizes: ShortlistSizes
    margin: float | None = None
    selector: Path = SHIPPED_SELECTOR
    reads_any_language: bool = False


_SIZES = ShortlistSizes(16, hop_shortlist=2, passage_shortlist=24, ranked_first=6)
PRESETS = {
    "default": Preset(MODELS / "verifier-default", _SIZES, 2.5),
    "accurate": Preset(MODELS / "verifier-accurate", replace(_SIZES, ranked_first=None)),
    "fast": Preset(
        MODELS / "verifier-fast",
        replace(_SIZES, passage_shortlist=16),
        2.0,
        MODELS / "selector-fast",
    ),
    "multilingual": Preset(MDEBERTA, _SIZES, 2.5, reads_any_language=True),
}


def verifier_name(choice: str | Path) -> str | Path:
    """A preset's name stands for its shipped model alone, unless a folder has that name."""
    is_preset = isinstance(choice, str) and choice in PRESETS and not Path(choice).is_dir()
    return PRESETS[str(choice)].verifier if is_preset else choice

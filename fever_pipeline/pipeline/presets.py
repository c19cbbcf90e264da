"""What each preset trades between speed and accuracy. docs/results.md has the measurements."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fever_pipeline.models.folder import MODELS, SHIPPED_SELECTOR
from fever_pipeline.models.spec import DEBERTA_ZERO_SHOT, MDEBERTA
from fever_pipeline.selection.selector import ShortlistSizes
from fever_pipeline.verification.near_the_best import Cutoff


class Preset(NamedTuple):
    """`cutoff` is how low a sentence of FEVER's corpus may rank and still be read.
    That corpus has a `fever_selector`, which may be too small to do as well on documents.
    Unless it `reads_any_language`, a statement that is not English is left unchecked.
    A `second_look` is the model for the verdicts that are in doubt."""

    verifier: str | Path
    sizes: ShortlistSizes
    cutoff: Cutoff
    selector: Path = SHIPPED_SELECTOR
    fever_selector: Path = MODELS / "selector-fever"
    reads_any_language: bool = False
    second_look: str | None = None


_SIZES = ShortlistSizes(16, hop_shortlist=2, passage_shortlist=24, ranked_first=6)
_DEFAULT = Preset(MODELS / "verifier-default", _SIZES, Cutoff(1.5, floor=0.75))
PRESETS = {
    "default": _DEFAULT,
    "accurate": _DEFAULT._replace(second_look=DEBERTA_ZERO_SHOT),
    "fast": Preset(
        MODELS / "verifier-fast",
        replace(_SIZES, passage_shortlist=16),
        Cutoff(1.0, floor=0.0),
        selector=MODELS / "selector-fast",
        fever_selector=MODELS / "selector-fast",
    ),
    "multilingual": Preset(MDEBERTA, _SIZES, Cutoff(2.5), reads_any_language=True),
}


def named_preset(choice: object) -> Preset | None:
    """A preset's name stands for its shipped models, unless a folder has that name."""
    return PRESETS.get(choice) if isinstance(choice, str) and not Path(choice).is_dir() else None


def verifier_name(choice: str | Path) -> str | Path:
    return preset.verifier if (preset := named_preset(choice)) else choice

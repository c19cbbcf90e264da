"""An audit in a few figures, alone or against an earlier one."""

import heapq
import math
from collections import Counter
from collections.abc import Sequence

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Outcome
from fever_pipeline.scoring.audits import Audited
from fever_pipeline.scoring.comparison import mcnemar
from fever_pipeline.scoring.figures import Figures

_RISKIEST = 5
_Z = 1.96
_SIGNIFICANT = 0.05


def summary(answers: Sequence[Audited]) -> Figures:
    flagged = [each for each in answers if each.is_flagged]
    outcomes = Counter(each.outcome for each in answers)
    return {
        "answers": len(answers),
        "outcomes": {outcome: outcomes[outcome] for outcome in Outcome},
        "flagged": len(flagged),
        "flagged_rate": len(flagged) / len(answers),
        "flagged_interval": wilson_interval(len(flagged), len(answers)),
        "bad_citations": [each.id for each in answers if each.bad_citations],
        "riskiest": [
            {
                "id": each.id,
                "outcome": each.outcome,
                "risk": each.risk,
                "problems": [problem._asdict() for problem in each.problems],
            }
            for each in heapq.nlargest(_RISKIEST, flagged, key=lambda each: each.risk or 0)
        ],
    }


def changes(new: Sequence[Audited], old: Sequence[Audited]) -> Figures:
    """By id. It is `worse` if more are newly flagged than mended, by more than chance would
    give."""
    before = {str(each.id): each.is_flagged for each in old}
    pairs = [(each, before[str(each.id)]) for each in new if str(each.id) in before]
    if not pairs:
        raise FeverError("The two audits have no id in common. Give the same question the same id.")
    newly = [each.id for each, was in pairs if each.is_flagged and not was]
    mended = [each.id for each, was in pairs if was and not each.is_flagged]
    p_value = mcnemar(len(newly), len(mended))
    return {
        "compared": len(pairs),
        "only_new": len(new) - len(pairs),
        "only_old": len(old) - len(pairs),
        "newly_flagged": newly,
        "mended": mended,
        "p_value": p_value,
        "beyond_chance": p_value < _SIGNIFICANT,
        "worse": p_value < _SIGNIFICANT and len(newly) > len(mended),
    }


def wilson_interval(count: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share. Unlike a bootstrap's, it has a width when the count is 0."""
    centre = (count + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(count * (total - count) / total + _Z**2 / 4) / (total + _Z**2)
    return max(0.0, centre - half), min(1.0, centre + half)

"""How far a figure can be trusted, and whether two runs really differ."""

import math
from collections.abc import Sequence

from fever_pipeline.core.errors import FeverError
from fever_pipeline.scoring.figures import Figures, evidence_obstacle
from fever_pipeline.scoring.prediction import Outcome

_RESAMPLES = 10_000


def bootstrap_interval(values: Sequence[float]) -> tuple[float, float]:
    """The 95% percentile interval of the mean."""
    import numpy as np

    distinct, counts = np.unique(np.array(values, float), return_counts=True)
    resampled = np.random.default_rng(0).multinomial(len(values), counts / len(values), _RESAMPLES)
    low, high = np.percentile(resampled @ distinct / len(values), [2.5, 97.5])
    return float(low), float(high)


def mcnemar(only_one: int, only_other: int) -> float:
    """The exact two-sided p-value, from the claims that just one of two runs got right."""
    total = only_one + only_other
    tail, ways = 0, 1
    for k in range(min(only_one, only_other) + 1):
        tail += ways
        ways = ways * (total - k) // (k + 1)
    return min(1.0, 2 * tail / (1 << total))


def compare(ours: Sequence[Outcome], theirs: Sequence[Outcome]) -> Figures:
    """Both must follow one gold file's order. Runs without verdicts are compared by recall."""
    with_evidence = not (evidence_obstacle(ours) or evidence_obstacle(theirs))
    if ours[0].prediction.label and theirs[0].prediction.label:
        measures = {"label_accuracy": "has_right_label"}
        if with_evidence:
            measures["fever_score"] = "is_strictly_right"
    else:
        ours, theirs = ([each for each in run if each.gold.groups] for run in (ours, theirs))
        if not ours or not (
            with_evidence
            or (ours[0].prediction.pages is not None and theirs[0].prediction.pages is not None)
        ):
            raise FeverError("The two runs have no figure in common. Compare files of one stage.")
        measures = (
            {"evidence_recall": "has_whole_group"}
            if with_evidence
            else {"page_recall": "has_retrieved_pages"}
        )
    result = {}
    for name, test in measures.items():
        gains = [getattr(a, test) - getattr(b, test) for a, b in zip(ours, theirs, strict=True)]
        result[name] = {
            "other": sum(getattr(each, test) for each in theirs) / len(theirs),
            "difference": math.fsum(gains) / len(gains),
            "interval": bootstrap_interval(gains),
            "only_this": gains.count(1),
            "only_other": gains.count(-1),
            "p_value": mcnemar(gains.count(1), gains.count(-1)),
        }
    return result

"""How well an audit tells wrong answers from right ones, by labels that someone gave them."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Span
from fever_pipeline.formats.answer_labels import (
    LABEL_COLUMNS,
    AnswerLabel,
    MarkedSpan,
    answer_label,
)
from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions
from fever_pipeline.scoring.audit_summary import wilson_interval
from fever_pipeline.scoring.audits import Audited
from fever_pipeline.scoring.figures import Figures

HEADLINE = ("caught", "false_alarms", "balanced_accuracy", "f1", "auroc", "character_f1")
_RESAMPLES = 400
_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
_CURVE_POINTS = 200

Array = NDArray[Any]


class Judged(NamedTuple):
    audit: Audited
    label: AnswerLabel

    @property
    def is_mistake(self) -> bool:
        return self.audit.is_flagged is self.label.is_faithful


def with_labels(audit: Sequence[Audited], gold: Path, options: ReadOptions) -> list[Judged]:
    """By id, in the gold file's order. Answers that have no label are left out."""
    by_id = {str(each.id): each for each in audit}
    labels = {
        row["id"]: label for row, label in ClaimFile(gold, answer_label, options, LABEL_COLUMNS)
    }
    if missing := [name for name in labels if str(name) not in by_id]:
        raise FeverError(
            f"The audit is missing {len(missing)} of the {len(labels)} labelled ids, such as "
            f"{missing[0]!r}. Audit every labelled answer, or cut the gold file to those you did."
        )
    return [Judged(by_id[str(name)], label) for name, label in labels.items()]


def answer_figures(judged: Sequence[Judged], wanted_false_alarms: float = 0.1) -> Figures:
    """Shares are fractions, and None where the labels cannot give them. Intervals are 95%: Wilson's
    for the first two, and for the rest from a bootstrap over answers."""
    is_wrong = np.array([not each.label.is_faithful for each in judged])
    is_flagged = np.array([each.audit.is_flagged for each in judged])
    risks = np.array([each.audit.rank for each in judged])
    count = len(judged)
    resampled = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _RESAMPLES)
    # The first row counts each answer once, and so gives the figures themselves.
    weights = np.vstack([np.ones(count), resampled])
    hits, alarms = weights @ (is_wrong & is_flagged), weights @ (~is_wrong & is_flagged)
    wrong, right = weights @ is_wrong, weights @ ~is_wrong
    shared, marked = (weights @ each for each in np.array(list(map(_characters, judged))).T)
    has_spans = any(each.label.spans for each in judged)
    with np.errstate(invalid="ignore"):
        values = {
            "caught": hits / wrong,
            "false_alarms": alarms / right,
            "balanced_accuracy": (hits / wrong + 1 - alarms / right) / 2,
            "f1": 2 * hits / (wrong + hits + alarms),
            "auroc": _auroc(weights, risks, is_wrong),
            "character_f1": 2 * shared / marked * (1 if has_spans else np.nan),
        }
    known = {name: own for name, own in values.items() if np.isfinite(own[0])}
    intervals = {n: np.nanpercentile(own, [2.5, 97.5]).tolist() for n, own in known.items()}
    for name, some, whole in (("caught", hits, wrong), ("false_alarms", alarms, right)):
        if whole[0]:
            intervals[name] = list(wilson_interval(int(some[0]), int(whole[0])))
    return {
        **{name: float(known[name][0]) if name in known else None for name in HEADLINE},
        "intervals": intervals,
        "answers": count,
        "wrong_answers": int(wrong[0]),
        **_by_threshold(risks, is_wrong, wanted_false_alarms),
    }


def _auroc(weights: Array, risks: Array, is_wrong: Array) -> Array:
    """The chance that a wrong answer has a higher risk than a right one. A tie counts half."""
    order = np.argsort(risks)
    _, firsts = np.unique(risks[order], return_index=True)
    wrong, right = (
        np.add.reduceat((weights * own)[:, order], firsts, axis=1) for own in (is_wrong, ~is_wrong)
    )
    shares: Array = (wrong * (right.cumsum(1) - right / 2)).sum(1) / (wrong.sum(1) * right.sum(1))
    return shares


def _characters(judged: Judged) -> tuple[int, int]:
    """How many characters both marked, and the sum of how many each did."""
    if judged.label.spans is None:
        return 0, 0
    ours, theirs = _marked(judged.audit.spans), _marked(judged.label.spans)
    return len(ours & theirs), len(ours) + len(theirs)


def _marked(spans: Iterable[Span | MarkedSpan]) -> set[int]:
    return {offset for span in spans for offset in range(span.start, span.end)}


def _by_threshold(risks: Array, is_wrong: Array, wanted: float) -> Figures:
    if is_wrong.all() or not is_wrong.any():
        return {"thresholds": [], "for_false_alarms": None, "curve": []}

    def at(threshold: float) -> dict[str, float]:
        # An unchecked answer, at 1, stays flagged.
        flagged = (risks > threshold) | (risks == 1)
        caught, alarms = float(flagged[is_wrong].mean()), float(flagged[~is_wrong].mean())
        shares = {"caught": caught, "false_alarms": alarms}
        return {"max_risk": threshold, **shares, "balanced_accuracy": (caught + 1 - alarms) / 2}

    of_right = np.sort(risks[~is_wrong])[::-1]
    lowest = of_right[allowed] if (allowed := int(wanted * len(of_right))) < len(of_right) else 0
    steps = np.unique(np.quantile(risks, np.linspace(0, 1, _CURVE_POINTS), method="nearest"))
    return {
        "thresholds": list(map(at, _THRESHOLDS)),
        "for_false_alarms": {"wanted": wanted, **at(float(lowest))},
        "curve": [(row["false_alarms"], row["caught"]) for row in map(at, [-1, *steps.tolist()])],
    }

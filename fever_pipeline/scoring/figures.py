"""The official scorer's five figures, and the breakdowns. A figure that cannot be had is None."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS, Label
from fever_pipeline.scoring.prediction import Outcome

HEADLINE = ("fever_score", "label_accuracy", "evidence_precision", "evidence_recall", "evidence_f1")
# What a perfect verifier would get from the evidence. It stands in where there are no verdicts.
CEILING = "fever_score_ceiling"
CALIBRATION_BINS = 10
_PAGE_DEPTHS = {"1": 1, "3": 3, "5": 5, "10": 10, "all": None}

Figures = dict[str, Any]


def figures(outcomes: Sequence[Outcome]) -> Figures:
    obstacle = evidence_obstacle(outcomes)
    with_evidence = obstacle is None
    labelled = outcomes[0].prediction.label is not None
    is_retrieval = not labelled and all(each.prediction.evidence is None for each in outcomes)
    page_recall = _page_recall(outcomes)
    if not (labelled or with_evidence or page_recall):
        cause = "the gold file gives no FEVER evidence." if is_retrieval else obstacle
        raise FeverError(f"There is nothing to score: {cause} Run `fever verify` first.")
    notes = [f"No evidence figures: {obstacle}"] if obstacle and not is_retrieval else []
    if is_oracle := any(each.prediction.is_oracle for each in outcomes):
        notes.append(
            "These are oracle figures: the evidence was taken from the gold file, so they measure "
            "the verifier alone."
        )
    if len(gold_labels := {each.gold.label for each in outcomes}) == 1 and len(outcomes) > 1:
        notes.append(
            f"Every gold label is {gold_labels.pop()}. If they are placeholders, these figures "
            "mean nothing."
        )
    if with_evidence and any(each.prediction.is_respelt for each in outcomes):
        notes.append(
            "Some predicted page ids are not Unicode NFD. They count here, but the official scorer "
            "would miss them."
        )
    verifiable = [each for each in outcomes if each.gold.groups]
    subsets = {
        "single_sentence": [each for each in verifiable if not each.gold.needs_two_sentences],
        "multi_sentence": [each for each in verifiable if each.gold.needs_two_sentences],
        "two_pages": [each for each in verifiable if each.gold.needs_two_pages],
    }
    causes = Counter(each.error_cause(with_evidence) for each in outcomes)
    return {
        **headline(outcomes, with_evidence),
        "oracle": is_oracle,
        "page_recall": page_recall,
        "per_label": {str(label): _label_figures(outcomes, label) for label in LABELS if labelled},
        "confusion": _confusion(outcomes) if labelled else {},
        "by_evidence": {
            name: headline(some, with_evidence)
            for name, some in subsets.items()
            if some and not is_retrieval
        },
        "errors": {cause: count for cause, count in sorted(causes.items(), key=str) if cause},
        "calibration": calibration(outcomes),
        "notes": notes,
    }


def evidence_obstacle(outcomes: Sequence[Outcome]) -> str | None:
    if all(each.prediction.evidence is None for each in outcomes):
        return "the predictions have labels only."
    if any(
        s.place.startswith("revision ") and "://" in s.source
        for each in outcomes
        for s in each.prediction.sentences
    ):
        return (
            "the sentences were cut from a live wiki or a newer dump, and gold line numbers hold "
            "only in FEVER's 2017 dump. Run with an --index of that dump."
        )
    if any(each.is_verifiable and not each.gold.groups for each in outcomes):
        return "the gold file does not give FEVER evidence for every verifiable claim."
    if any(each.prediction.sentences and not each.prediction.evidence for each in outcomes):
        return "the sentences were supplied as text, and point to no page."
    return None


def headline(outcomes: Sequence[Outcome], with_evidence: bool) -> Figures:
    result: Figures = dict.fromkeys((*HEADLINE, CEILING))
    if labelled := outcomes[0].prediction.label is not None:
        result["label_accuracy"] = _mean(each.has_right_label for each in outcomes)
    if with_evidence:
        verifiable = [each for each in outcomes if each.is_verifiable]
        # With no verifiable claim, the official scorer says precision 1 and recall 0.
        precision = _mean(each.precision for each in verifiable) if verifiable else 1.0
        recall = _mean(each.has_whole_group for each in verifiable)
        if labelled:
            result["fever_score"] = _mean(each.is_strictly_right for each in outcomes)
        result[CEILING] = _mean(each.has_whole_group or not each.is_verifiable for each in outcomes)
        result["evidence_precision"], result["evidence_recall"] = precision, recall
        result["evidence_f1"] = _harmonic_mean(precision, recall)
    return result | {"claims": len(outcomes)}


def calibration(outcomes: Sequence[Outcome]) -> Figures | None:
    if any(each.prediction.confidence is None for each in outcomes):
        return None
    return calibration_table([(e.prediction.confidence or 0, e.has_right_label) for e in outcomes])


def calibration_table(verdicts: Sequence[tuple[float, bool]]) -> Figures:
    """Expected calibration error of (confidence, whether right), over bins of equal width."""
    bins: dict[int, list[tuple[float, bool]]] = {}
    for confidence, is_right in verdicts:
        position = min(int(confidence * CALIBRATION_BINS), CALIBRATION_BINS - 1)
        bins.setdefault(position, []).append((confidence, is_right))
    table = [
        {
            "from": position / CALIBRATION_BINS,
            "claims": len(members),
            "confidence": _mean(confidence for confidence, _ in members),
            "accuracy": _mean(is_right for _, is_right in members),
        }
        for position, members in sorted(bins.items())
    ]
    error = sum(row["claims"] * abs(row["confidence"] - row["accuracy"]) for row in table)
    return {"expected_error": error / len(verdicts), "bins": table}


def _page_recall(outcomes: Sequence[Outcome]) -> Figures | None:
    """The share of claims with gold evidence whose first k pages hold a whole group, by k."""
    verifiable = [each for each in outcomes if each.gold.groups]
    if not verifiable or any(each.prediction.pages is None for each in verifiable):
        return None
    return {
        name: _mean(each.has_pages_within(depth) for each in verifiable)
        for name, depth in _PAGE_DEPTHS.items()
    }


def _label_figures(outcomes: Sequence[Outcome], label: Label) -> Figures:
    precision = _mean(each.has_right_label for each in outcomes if each.prediction.label is label)
    gold = [each.has_right_label for each in outcomes if each.gold.label is label]
    recall = _mean(gold)
    return {
        "precision": precision,
        "recall": recall,
        "f1": _harmonic_mean(precision, recall),
        "claims": len(gold),
    }


def _confusion(outcomes: Sequence[Outcome]) -> Figures:
    """Gold label, then predicted label."""
    counts = Counter((each.gold.label, each.prediction.label) for each in outcomes)
    return {str(gold): {str(said): counts[gold, said] for said in LABELS} for gold in LABELS}


def _mean(values: Iterable[float]) -> float:
    """Exactly rounded, so that the order of rows changes no digit."""
    listed = list(values)
    return math.fsum(listed) / len(listed) if listed else 0.0


def _harmonic_mean(one: float, other: float) -> float:
    return 2 * one * other / (one + other) if one + other else 0.0

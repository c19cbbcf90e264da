"""Records as JSON values, the same in the cache, in stage files and in the API."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from fever_pipeline.core.records import (
    LABELS,
    Explanation,
    Label,
    Matrix,
    Result,
    Sentence,
    Stance,
    Statement,
    TextResult,
    Verdict,
)

Row = dict[str, Any]


def sentence_json(sentence: Sentence) -> Row:
    """Fields at their defaults are left out, except the four that every sentence has."""
    always = ("page", "line", "text", "score")
    return {k: v for k, v in vars(sentence).items() if k in always or v != getattr(Sentence, k)}


def evidence_json(evidence: Sequence[Sentence]) -> Row:
    return {
        "predicted_evidence": [[each.page, each.line] for each in evidence if each.page],
        "sentences": [sentence_json(each) for each in evidence],
    }


def verdict_json(verdict: Verdict, min_confidence: float | None = None) -> Row:
    row: Row = {
        "predicted_label": str(verdict.label),
        "probabilities": {str(label): float(verdict.probabilities[label]) for label in LABELS},
    }
    if min_confidence is not None:
        row["needs_review"] = verdict.confidence < min_confidence
    if verdict.explanation:
        row["explanation"] = asdict(verdict.explanation)
    return row


def stored_verdict_json(verdict: Verdict) -> Row:
    """All of a verdict, for the cache."""
    return verdict_json(verdict) | ({"deciding": verdict.deciding} if verdict.deciding else {})


def deciding_json(given: Any, verdict: Verdict) -> Row:
    """What `verify` adds for a row's `sentences`: a key on each, or a list beside plain strings."""
    if not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        return {"predicted_deciding": list(verdict.deciding)} if verdict.deciding else {}
    sentences = [{k: v for k, v in each.items() if k != "deciding"} for each in given]
    for sentence, share in zip(sentences, verdict.deciding, strict=False):
        sentence["deciding"] = share
    return {"sentences": sentences}


def result_json(result: Result, min_confidence: float | None = None) -> Row:
    return {
        "id": result.claim.id,
        "claim": result.claim.text,
        "predicted_pages": list(result.pages),
        **evidence_json(result.evidence),
        **verdict_json(result.verdict, min_confidence),
    }


def statement_json(statement: Statement, min_confidence: float | None = None) -> Row:
    row: Row = {"start": statement.start, "end": statement.end, "text": statement.text}
    if (result := statement.result) is None:
        return row | {"skipped": statement.skipped}
    return {
        **row,
        "checked_as": result.claim.text,
        **({"unclear_subject": True} if statement.unclear_subject else {}),
        **verdict_json(result.verdict, min_confidence),
        "sentences": [sentence_json(each) for each in result.evidence],
    }


def text_json(result: TextResult, min_confidence: float | None = None) -> Row:
    return {
        "predicted_label": str(result.label),
        "supported_share": round(result.supported_share, 4),
        "statements": [statement_json(each, min_confidence) for each in result.statements],
    }


def parse_verdict(row: Mapping[str, Any]) -> Verdict:
    explanation = None
    if why := row.get("explanation"):
        explanation = Explanation(
            tuple(Stance(**stance) for stance in why["stances"]),
            as_matrix(why["claim_attention"]),
            as_matrix(why["evidence_attention"]),
            tuple(map(as_matrix, why["agreement"])),
        )
    probabilities = {label: row["probabilities"][label] for label in LABELS}
    return Verdict(
        Label(row["predicted_label"]), probabilities, explanation, tuple(row.get("deciding", ()))
    )


def as_matrix(rows: Any) -> Matrix:
    """Rows of numbers, rounded to four places."""
    return tuple(tuple(round(value, 4) for value in row) for row in rows)

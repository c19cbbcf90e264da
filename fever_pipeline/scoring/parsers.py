"""Rows as gold claims and as predictions."""

import unicodedata
from typing import Any

from fever_pipeline.core.records import LABELS, Claim, Label
from fever_pipeline.formats.fields import Row, RowError, parse_label
from fever_pipeline.formats.parsers import claim, from_stage, sentences
from fever_pipeline.scoring.gold import Gold, Pointer
from fever_pipeline.scoring.prediction import Prediction


def gold(row: Row) -> Gold:
    if row.get("label") in (None, ""):
        raise RowError(
            "there is no `label`, so these are not gold claims. Use a labelled file: FEVER's blind "
            "test can only be scored by its organisers."
        )
    label = parse_label(row["label"], "label")
    groups = () if label is Label.NOT_ENOUGH_INFO else _groups(row.get("evidence"))
    return Gold(Claim(row["id"], str(row.get("claim") or "")), label, groups)


def gold_with_evidence(row: Row) -> Gold:
    if "label" not in row:
        raise RowError("--oracle needs `label` and `evidence`. Run it on the gold file itself.")
    claim(row)
    parsed = gold(row)
    if parsed.label is not Label.NOT_ENOUGH_INFO and not parsed.groups:
        raise RowError(
            "the claim has no gold `evidence` in FEVER's form. Add it, or drop --oracle."
        )
    return parsed


def prediction(row: Row) -> Prediction:
    """A row from any stage."""
    label = None
    if "predicted_label" in row or not {"predicted_pages", "predicted_evidence"} & row.keys():
        said = from_stage(row, "predicted_label", "`fever run`, or one of its stages,")
        label = parse_label(said, "predicted_label")
    evidence = row.get("predicted_evidence")
    if evidence not in (None, "") and not isinstance(evidence, list):
        raise RowError('`predicted_evidence` is not a list. Write it like [["Roald_Dahl", 0]].')
    pages, shares = row.get("predicted_pages"), row.get("probabilities")
    has_shares = isinstance(shares, dict) and all(
        isinstance(shares.get(k), int | float) for k in LABELS
    )
    return Prediction(
        Claim(row["id"], str(row.get("claim") or "")),
        label,
        tuple(map(_pointer, evidence)) if isinstance(evidence, list) else None,
        tuple(_nfd(str(page)) for page in pages) if isinstance(pages, list) else None,
        tuple(sentences(row.get("sentences") or [])),
        row["probabilities"][label] if has_shares and label else None,
        is_oracle=str(row.get("oracle_evidence")).lower() in ("true", "1"),
        is_respelt=isinstance(evidence, list) and any(page != _nfd(page) for page, _ in evidence),
    )


def _groups(evidence: Any) -> tuple[frozenset[Pointer], ...]:
    """FEVER's groups. Other data sets keep text or objects under `evidence`, which point
    nowhere."""
    if not isinstance(evidence, list) or not all(isinstance(group, list) for group in evidence):
        return ()
    if not all(isinstance(item, list) and len(item) == 4 for group in evidence for item in group):
        raise RowError(
            "`evidence` is malformed. Write groups of [annotation, evidence id, page, line]."
        )
    groups = (
        frozenset(_pointer(item[2:]) for item in group if item[2] is not None) for group in evidence
    )
    return tuple(dict.fromkeys(group for group in groups if group))


def _pointer(value: Any) -> Pointer:
    match value:
        case [str(page), int(line)] if not isinstance(line, bool):
            return _nfd(page), line
    raise RowError(f'{str(value)[:60]} points to no sentence. Write it like ["Roald_Dahl", 0].')


def _nfd(page: str) -> str:
    return unicodedata.normalize("NFD", page)

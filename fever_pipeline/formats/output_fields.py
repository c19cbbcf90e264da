"""The fields that the stages add to a row. Readers and writers take their names from here."""

from collections.abc import Mapping
from typing import Any, NamedTuple

STAGES = ("retrieve", "select", "verify")


class Field(NamedTuple):
    """`stage` writes it. One that `is_structured` stands in a table's cell as JSON."""

    stage: str
    is_structured: bool = False


# In the order of a table's columns: what people read, and then what programs do.
FIELDS = {
    "outcome": Field("audit"),
    "predicted_label": Field("verify"),
    "predicted_confidence": Field("verify"),
    "supported_share": Field("audit"),
    "risk": Field("audit"),
    "checked_against": Field("audit"),
    "close_call": Field("verify"),
    "misquoted": Field("verify"),
    "verified_by": Field("verify"),
    "needs_review": Field("verify"),
    "predicted_evidence_text": Field("select"),
    "oracle_evidence": Field("select"),
    "predicted_pages": Field("retrieve", True),
    "predicted_evidence": Field("select", True),
    "sentences": Field("select", True),
    "probabilities": Field("verify", True),
    "spans": Field("verify", True),
    "source_says": Field("verify", True),
    "predicted_deciding": Field("verify", True),
    "explanation": Field("verify", True),
    "statements": Field("audit", True),
}
# The official scorer would take these for gold, so no output has them.
GOLD_FIELDS = ("label", "evidence", "verifiable")


def before_stage(row: Mapping[str, Any], stage: str) -> dict[str, Any]:
    """The row without all that this stage and later ones wrote in an earlier run."""
    stale = STAGES[STAGES.index(stage) :] if stage in STAGES else (stage,)
    return {k: v for k, v in row.items() if k not in FIELDS or FIELDS[k].stage not in stale}

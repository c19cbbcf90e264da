"""An audit as a table: a row for each statement, in columns that a person can read and filter."""

from collections.abc import Iterator

from fever_pipeline.formats.answers import COLUMNS
from fever_pipeline.formats.fields import Row, field_key

# Written on an answer's first row alone, or the table would grow as the square of an answer.
_LONG_COLUMNS = (*COLUMNS["answer"], *COLUMNS["context"], "messages")
_LONG_CELL = 1000
_STATEMENT_COLUMNS = (
    "statement start end verdict confidence close_call wrong_words wrong_spans source_says "
    "evidence_text passage citations skipped"
).split()


def statement_rows(row: Row) -> Iterator[Row]:
    own = {name: value for name, value in row.items() if name != "statements"}
    own |= {"error": row.get("error"), "gaps": " ".join(row.get("gaps", ()))}
    for number, statement in enumerate(row["statements"] or [None]):
        columns = dict.fromkeys(_STATEMENT_COLUMNS) | (_columns(statement) if statement else {})
        # The user's column keeps its values, under another name.
        yield {f"input_{k}" if k in columns else k: v for k, v in own.items()} | columns
        if not number:
            own = {name: None if _is_long(name, value) else value for name, value in own.items()}


def _is_long(name: str, value: object) -> bool:
    return field_key(name) in _LONG_COLUMNS or len(str(value)) > _LONG_CELL


def _columns(statement: Row) -> Row:
    text, start = statement["text"], statement["start"]
    place = {"statement": text, "start": start, "end": statement["end"]}
    if "skipped" in statement:
        verdict = "unchecked" if statement.get("unchecked") else None
        return place | {"verdict": verdict, "skipped": statement["skipped"]}
    label, spans = statement["predicted_label"], statement["spans"]
    deciding = statement["sentences"][0] if statement["sentences"] else {}
    return place | {
        "verdict": label,
        "confidence": statement["probabilities"][label],
        "close_call": statement["close_call"],
        "wrong_words": " | ".join(text[s["start"] - start : s["end"] - start] for s in spans),
        "wrong_spans": " ".join(f"{span['start']}:{span['end']}" for span in spans),
        "source_says": (statement["source_says"] or {}).get("text"),
        "evidence_text": deciding.get("quote") or deciding.get("text"),
        "passage": deciding.get("passage_id") or deciding.get("title") or deciding.get("passage"),
        "citations": "; ".join(
            f"{c['mark']} {c['status']}" for c in statement.get("citations", ())
        ),
    }

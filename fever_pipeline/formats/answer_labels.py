"""What a labelled answer's row says of it: `faithful`, or the `spans` that are wrong."""

from typing import Any, NamedTuple

from fever_pipeline.formats.claim_file import parse_cell
from fever_pipeline.formats.fields import Row, RowError, by_field_key, field_key

LABEL_COLUMNS = ("faithful", "spans")
_FAITHFUL = dict.fromkeys(("true", "1", "1.0", "pass", "yes"), True) | dict.fromkeys(
    ("false", "0", "0.0", "fail", "no"), False
)


class MarkedSpan(NamedTuple):
    """`kind` is its `label_type`, and `source_says` the context's words against it, if given."""

    start: int
    end: int
    kind: str = ""
    source_says: str = ""


class AnswerLabel(NamedTuple):
    """`spans` is None if it is unknown which words of an unfaithful answer are wrong."""

    is_faithful: bool
    spans: list[MarkedSpan] | None


def answer_label(row: Row, length: int | None = None) -> AnswerLabel:
    """`length` is that of the answer, if the row has it."""
    fields = by_field_key(row)
    given, said = parse_cell(fields.get("spans")), fields.get("faithful")
    is_faithful = _FAITHFUL.get(field_key(str(said)))
    if is_faithful is None and said not in (None, ""):
        raise RowError(
            f"`faithful` is {str(said)[:40]!r}. Use true or false, 1 or 0, pass or fail."
        )
    if given:
        listed = given if isinstance(given, list) else [given]
        return AnswerLabel(False, [_span(each, length) for each in listed])
    if is_faithful is None and "spans" not in fields:
        raise RowError("there is no `faithful` or `spans`. Label every answer.")
    return AnswerLabel(False, None) if is_faithful is False else AnswerLabel(True, [])


def _span(given: Any, length: int | None) -> MarkedSpan:
    match given:
        case {"start": int(start), "end": int(end)} if 0 <= start < end <= (length or end):
            kind, says = (str(given.get(name) or "") for name in ("label_type", "source_says"))
            return MarkedSpan(start, end, kind.lower(), says)
    raise RowError('`spans` is malformed. Write each as {"start", "end"}, offsets into the answer.')

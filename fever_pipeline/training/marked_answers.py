"""Answers whose unsupported spans are marked, as the statements that `fever audit` would check."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from fever_pipeline.core.records import Label
from fever_pipeline.formats.claim_file import parse_cell
from fever_pipeline.formats.fields import RowError
from fever_pipeline.pipeline.texts import pieces


class Span(NamedTuple):
    """`is_baseless` if the context is known to be silent on it, rather than to contradict it."""

    start: int
    end: int
    is_baseless: bool


def marked_spans(cell: Any, answer: str) -> list[Span]:
    spans = parse_cell(cell) or []
    return [_span(each, answer) for each in (spans if isinstance(spans, list) else [spans])]


def labelled_statements(answer: str, spans: list[Span]) -> Iterator[tuple[str, tuple[Label, ...]]]:
    for piece in pieces(answer):
        if not piece.claim:
            continue
        own = [span for span in spans if span.start < piece.end and piece.start < span.end]
        if not own:
            yield piece.claim, (Label.SUPPORTS,)
        elif all(span.is_baseless for span in own):
            yield piece.claim, (Label.NOT_ENOUGH_INFO,)
        else:
            yield piece.claim, (Label.REFUTES, Label.NOT_ENOUGH_INFO)


def _span(given: Any, answer: str) -> Span:
    match given:
        case {"start": int(start), "end": int(end)} if 0 <= start < end <= len(answer):
            return Span(start, end, "baseless" in str(given.get("label_type")).lower())
    raise RowError('`spans` is malformed. Write each as {"start", "end"}, offsets into the answer.')

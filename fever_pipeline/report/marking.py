"""A text in pieces, so that a page can mark some of its words."""

from collections.abc import Iterable, Iterator

from fever_pipeline.core.records import Result, Span, Statement
from fever_pipeline.formats.fields import Row

Pieces = Iterator[tuple[str, bool]]


def pieces(text: str, spans: Iterable[Span], offset: int = 0) -> Pieces:
    """Each with whether it is in a span. The text starts at `offset`, as the spans count."""
    at = 0
    for span in spans:
        start, end = max(span.start - offset, at), span.end - offset
        yield from ((text[at:start], False), (text[start:end], True))
        at = max(end, at)
    yield text[at:], False


def claim_pieces(result: Result, part: Statement | None) -> Pieces:
    if part:
        return pieces(part.text, part.spans, part.start)
    return pieces(result.claim.text, result.verdict.spans)


def row_pieces(part: Row) -> Pieces:
    return pieces(part["text"], (Span(**each) for each in part["spans"]), part["start"])


def source_words(result: Result) -> str:
    """What the source has instead, unless that is the whole sentence, which is shown anyway."""
    if (says := result.verdict.source_says) is None:
        return ""
    sentence = result.evidence[says.sentence]
    return "" if says.text in (sentence.text, sentence.quote) else says.text

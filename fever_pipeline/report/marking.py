"""A text in pieces, so that a page can mark some of its words."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from fever_pipeline.core.records import Result, Sentence, Span, Statement
from fever_pipeline.report.markdown_view import Run, markdown_view

Pieces = list[tuple[str, bool]]
_MARKUP_SIGNS = frozenset("*_`[]<>|\n")


@dataclass
class Stretch:
    """Words of the statement with this `number`, from 0, that no markup parts."""

    number: int
    pieces: Pieces
    is_first: bool = False
    is_last: bool = False


class Replacement(NamedTuple):
    span: Span
    words: str


def pieces(text: str, spans: Iterable[Span], offset: int = 0) -> Pieces:
    """Each with whether it is in a span. The text starts at `offset`, as the spans count."""
    found, at = [], 0
    for span in spans:
        start = max(span.start - offset, at)
        end = max(span.end - offset, start)
        found += [(text[at:start], False), (text[start:end], True)]
        at = end
    return [piece for piece in (*found, (text[at:], False)) if piece[0]]


def formatted(text: str, statements: Sequence[Statement]) -> list[str | Stretch]:
    """The text as its reader sees it: markup, and between that the statements' words."""
    ends = [each.end for each in statements]
    shown: list[str | Stretch] = []
    for each in markdown_view(text):
        shown += _cut(each, statements, ends) if isinstance(each, Run) else [each]
    stretches = [each for each in shown if isinstance(each, Stretch)]
    for first in {each.number: each for each in reversed(stretches)}.values():
        first.is_first = True
    for last in {each.number: each for each in stretches}.values():
        last.is_last = True
    return shown


def _cut(run: Run, statements: Sequence[Statement], ends: list[int]) -> Iterator[str | Stretch]:
    at, number = 0, bisect_right(ends, run.start)
    while number < len(statements) and statements[number].start < run.start + len(run.words):
        part = statements[number]
        start, end = max(part.start - run.start, at), part.end - run.start
        yield run.words[at:start]
        yield Stretch(number, pieces(run.words[start:end], part.spans, run.start + start))
        at, number = max(end, at), number + 1
    # Inside a statement a line break is only wrapping.
    yield Markup("<br>") if run.words[at:] == "\n" == run.words else run.words[at:]


def source_words(result: Result) -> str:
    """What the source has instead, unless that is the whole sentence, which is shown anyway."""
    if (says := result.verdict.source_says) is None:
        return ""
    sentence = result.evidence[says.sentence]
    return "" if says.text in (sentence.text, sentence.quote) else says.text


def source_pieces(result: Result, sentence: Sentence) -> Pieces:
    """A sentence of the evidence as it is written, with the words that stand against the claim."""
    text, says = sentence.quote or sentence.text, result.verdict.source_says
    if not (says and source_words(result) and result.evidence[says.sentence] is sentence):
        return [(text, False)]
    near = says.start - (0 if says.passage is None else sentence.start or 0)
    start = near if text.startswith(says.text, near) else text.find(says.text)
    return pieces(text, [Span(start, start + len(says.text))] if start >= 0 else [])


def replacement(part: Statement) -> Replacement | None:
    """The source's words for the wrong ones, if there is one place for them and no markup in it."""
    words = " ".join(source_words(part.result).split()) if part.result else ""
    if not words or len(part.spans) != 1:
        return None
    span = part.spans[0]
    wrong = part.text[span.start - part.start : span.end - part.start]
    is_plain = _MARKUP_SIGNS.isdisjoint(wrong + words)
    return Replacement(span, words) if is_plain and wrong not in (words, part.text) else None

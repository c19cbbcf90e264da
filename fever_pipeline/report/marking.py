"""A text in pieces, so that a page can mark some of its words."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from fever_pipeline.core.records import Result, Sentence, Span, Statement
from fever_pipeline.report.markdown_view import Run, markdown_view

Pieces = list[tuple[str, bool]]
_WORD_EDGE = re.compile(r"\b")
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
    """The source's words for the wrong ones, if there is one place for them and no markup in it.
    One mark may take in more of its sentence than the other, which must double or lose no word."""
    result = part.result
    if not (result and result.verdict.source_says and source_words(result)) or len(part.spans) > 1:
        return None
    ours = _Marked.of(pieces(part.text, part.spans, part.start))
    theirs = _Marked.of(source_pieces(result, result.evidence[result.verdict.source_says.sentence]))
    start, end = ours.unshared(theirs)
    wrong, words = ours.words[start:end], theirs.words[slice(*theirs.unshared(ours))]
    if not (wrong and words and _MARKUP_SIGNS.isdisjoint(wrong + words)):
        return None
    at = part.start + len(ours.before)
    is_new = wrong not in (words, part.text)
    return Replacement(Span(at + start, at + end), words) if is_new else None


class _Marked(NamedTuple):
    before: str
    words: str
    after: str

    @classmethod
    def of(cls, found: Pieces) -> "_Marked":
        at = next((i for i, (_, is_marked) in enumerate(found) if is_marked), len(found))
        parts = found[:at], found[at : at + 1], found[at + 1 :]
        return cls(*("".join(words for words, _ in each) for each in parts))

    def unshared(self, other: "_Marked") -> tuple[int, int]:
        """Its words, less any at the ends that the other has just outside its own mark."""
        words = self.words
        cuts = [
            each.start() for each in _WORD_EDGE.finditer(words) if 0 < each.start() < len(words)
        ]
        starts = (
            n for n in cuts if re.search(rf"(?i)(?<!\w){re.escape(words[:n])}$", other.before)
        )
        ends = (n for n in cuts if re.match(rf"(?i){re.escape(words[n:])}(?!\w)", other.after))
        return max(starts, default=0), min(ends, default=len(words))

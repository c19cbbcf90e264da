"""Labelled answers, as the statements that `fever audit` would check."""

from collections.abc import Iterator

from fever_pipeline.core.records import Answer, Label, Setting, Span
from fever_pipeline.formats.answer_labels import AnswerLabel, MarkedSpan
from fever_pipeline.statements.parts import Part, Role
from fever_pipeline.statements.split import split
from fever_pipeline.text.alignment import carried_over
from fever_pipeline.text.claims import claim_problem
from fever_pipeline.text.normal_forms import tidy

_UNSUPPORTED = (Label.REFUTES, Label.NOT_ENOUGH_INFO)
_STATEMENTS = (Role.SENTENCE, Role.ITEM, Role.ROW)

LabelledStatement = tuple[str, Setting, tuple[Label, ...], tuple[Span, ...], str]
"""Its words, setting and labels, its wrong words, and what the source says instead."""


def labelled_statements(answer: Answer, label: AnswerLabel) -> Iterator[LabelledStatement]:
    parts = [part for part in split(answer.text, answer.question) if not claim_problem(part.words)]
    if label.spans is None:
        # Which statement is wrong is unknown, so the answer is one claim, if it is short enough.
        whole = " ".join(part.words for part in parts)
        if not claim_problem(whole):
            yield whole, Setting(tidy(answer.question)), _UNSUPPORTED, (), ""
        return
    for part in parts:
        labels = labels_of_span(label, part.start, part.end)
        if own := _overlapping(label, part.start, part.end):
            wrong = tuple(_within(part, answer.text, own))
            yield part.words, part.setting, labels, wrong, own[0].source_says
        elif part.role in _STATEMENTS:
            yield part.words, part.setting, labels, (), ""


def labels_of_span(label: AnswerLabel, start: int, end: int) -> tuple[Label, ...]:
    """Those that are right for a part of the answer; none if that is unknown."""
    if label.spans is None:
        return ()
    if not (spans := _overlapping(label, start, end)):
        return (Label.SUPPORTS,)
    if any("conflict" in span.kind for span in spans):
        return (Label.REFUTES,)
    is_silent = all("baseless" in span.kind for span in spans)
    return (Label.NOT_ENOUGH_INFO,) if is_silent else _UNSUPPORTED


def _overlapping(label: AnswerLabel, start: int, end: int) -> list[MarkedSpan]:
    return [span for span in label.spans or () if span.start < end and start < span.end]


def _within(part: Part, text: str, spans: list[MarkedSpan]) -> Iterator[Span]:
    written = text[part.start : part.end]
    for span in spans:
        own = max(span.start - part.start, 0), min(span.end, part.end) - part.start
        if found := carried_over(own, written, part.words):
            yield Span(*found)

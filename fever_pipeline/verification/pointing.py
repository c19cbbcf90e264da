"""Every verdict points at words, whichever verifier gave it."""

from collections.abc import Sequence
from dataclasses import replace

from fever_pipeline.core.records import Excerpt, Label, Sentence, Span, Verdict
from fever_pipeline.text.alignment import carried_over
from fever_pipeline.text.normal_forms import tidy


def pointed(verdict: Verdict, claim: str, evidence: Sequence[Sentence]) -> Verdict:
    """A verifier marks words of the tidied texts; these are in the texts as given. Where it marks
    none, they are the whole claim and the whole deciding sentence."""
    is_refuted = verdict.label is Label.REFUTES and evidence
    spans = [_as_given(span, claim) for span in verdict.spans] or [Span(0, len(claim))]
    return replace(
        verdict,
        spans=() if verdict.label is Label.SUPPORTS else tuple(spans),
        source_says=_source_says(verdict, evidence) if is_refuted else None,
    )


def whole_sentence(evidence: Sequence[Sentence], number: int) -> Excerpt:
    return Excerpt(number, 0, len(evidence[number].text), evidence[number].text)


def _source_says(verdict: Verdict, evidence: Sequence[Sentence]) -> Excerpt:
    marked, deciding = verdict.source_says, verdict.deciding or (1.0,)
    number = marked.sentence if marked else deciding.index(max(deciding))
    text = evidence[number].text
    span = _as_given(marked, text) if marked else Span(0, len(text))
    return Excerpt(number, span.start, span.end, text[span.start : span.end])


def _as_given(words: Span | Excerpt, text: str) -> Span:
    return Span(*carried_over((words.start, words.end), tidy(text), text) or (0, len(text)))

"""Which of a result's sentences a reader should see first, and what stands around them."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fever_pipeline.core.records import Explanation, Label, Result, Sentence, Stance
from fever_pipeline.corpus.pages import Page, split_title
from fever_pipeline.text.normal_forms import terms

_DECIDES_FROM = 0.5
_MATTERS_FROM = 0.2
_CLOSEST = 2
_RELATED_TERMS = 3
_LINES_AROUND = 2
_FLAT_WITHIN = 0.05


class Shown(NamedTuple):
    """`number` counts the evidence from 1. `decides` is from 0 to 1, if the verifier says."""

    number: int
    sentence: Sentence
    decides: float | None
    stance: Stance | None


def shown_evidence(result: Result) -> tuple[list[Shown], list[Shown]]:
    """The sentences to show first, and the others. Both are empty if none bears on the claim."""
    why = result.verdict.explanation
    stances: Sequence[Stance | None] = why.stances if why else [None] * len(result.evidence)
    listed = [
        Shown(n, s, stance.removal_effect if s.deciding is None and stance else s.deciding, stance)
        for n, (s, stance) in enumerate(zip(result.evidence, stances, strict=True), 1)
    ]
    says = result.verdict.source_says
    marked = says.sentence + 1 if says else None
    by_weight = sorted(listed, key=lambda each: (each.number != marked, -(each.decides or 0)))
    first = [*by_weight[:1], *(e for e in by_weight[1:] if _matters(e, result.verdict.label))]
    if result.verdict.label is Label.NOT_ENOUGH_INFO:
        first = [each for each in listed if _is_related(result.claim.text, each.sentence)][
            :_CLOSEST
        ]
    return first, [each for each in listed if first and each not in first]


def _matters(shown: Shown, label: Label) -> bool:
    """It is likely to decide the claim, it gives the verdict by itself, or the verdict would be
    far less sure without it."""
    if shown.stance and shown.stance.stance == label.lower():
        return True
    effect = shown.stance.removal_effect if shown.stance else 0
    return (shown.decides or 0) >= _DECIDES_FROM or effect >= _MATTERS_FROM


def _is_related(claim: str, sentence: Sentence) -> bool:
    """Whether the claim names what the sentence is about, or has much of its wording."""
    claimed = set(terms(claim))
    shared = claimed & set(terms(sentence.titled_text))
    names = (set(terms(split_title(name)[0])) for name in sentence.title.split(" > "))
    is_named = any(name and name <= claimed for name in names)
    return is_named or len(shared) >= _RELATED_TERMS or 2 * len(shared) > len(claimed)


def surroundings(sentence: Sentence, passages: Mapping[str, Page]) -> tuple[str, str]:
    """The source's words before and after a sentence."""
    lines = passages[sentence.page].lines if sentence.page in passages else ()
    for at, line in enumerate(lines):
        if (line.number, line.text) == (sentence.line, sentence.text):
            before, after = lines[max(at - _LINES_AROUND, 0) : at], lines[at + 1 :][:_LINES_AROUND]
            # Rows and items, which have a quote, each stand on a line.
            gap = "\n" if any(each.quote for each in (*before, line, *after)) else " "
            return (
                "".join((each.quote or each.text) + gap for each in before),
                "".join(gap + (each.quote or each.text) for each in after),
            )
    return "", ""


def is_routing_flat(why: Explanation) -> bool:
    """Whether the sentences that were read end with nearly the same agreement."""
    read = [row for row, stance in zip(why.agreement[-1], why.stances, strict=True) if stance.read]
    return all(max(column) - min(column) < _FLAT_WITHIN for column in zip(*read, strict=True))

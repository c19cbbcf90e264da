"""Finds the wrong words of a claim, and what the source says instead, from its twin.

Many sets hold pairs in which one small change turns the label: two claims on one piece of
evidence, or one claim on two. What differs is what should be marked.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from fever_pipeline.core.records import Label, Span
from fever_pipeline.training.datasets import Case

_WORD = re.compile(r"[^\W_]+(?:[.,:'][^\W_]+)*")
_ALIKE = 0.6
_SHORT_ANSWER_WORDS = 8
_MOST_TWINS = 60


class Twins:
    def __init__(self, cases: Sequence[Case]) -> None:
        self._supported: dict[Hashable, list[Case]] = defaultdict(list)
        for case in cases:
            if case.labels == (Label.SUPPORTS,):
                self._supported[_source(case)].append(case)
                self._supported[case.claim.text].append(case)

    def marked(self, case: Case) -> Case:
        """Marks that the case came with are kept."""
        if Label.SUPPORTS in case.labels:
            return case
        wrong, says = self._by_claim(case) or self._by_evidence(case) or ((), "")
        says = says if Label.REFUTES in case.labels else ""
        return replace(case, wrong=case.wrong or wrong, source_says=case.source_says or says)

    def _by_claim(self, case: Case) -> tuple[tuple[Span, ...], str] | None:
        text = case.claim.text
        twins = [each.claim.text for each in self._supported[_source(case)][:_MOST_TWINS]]
        if twins and case.claim.setting.question and len(text.split()) <= _SHORT_ANSWER_WORDS:
            is_yes_or_no = twins[0].strip(".").lower() in ("yes", "no")
            return (Span(0, len(text)),), "" if is_yes_or_no else twins[0].rstrip(".")
        differences = [found for twin in twins if (found := _difference(text, twin))]
        return min(differences, key=lambda d: sum(s.end - s.start for s in d[0]), default=None)

    def _by_evidence(self, case: Case) -> tuple[tuple[Span, ...], str] | None:
        ours = _deciding_text(case)
        for twin in self._supported[case.claim.text][:_MOST_TWINS]:
            if found := _difference(ours, _deciding_text(twin)):
                (changed, *_), theirs = found
                at = case.claim.text.find(theirs) if theirs else -1
                wrong = (Span(at, at + len(theirs)),) if at >= 0 else ()
                return wrong, ours[changed.start : changed.end]
        return None


def _source(case: Case) -> Hashable:
    return case.claim.setting.question, (
        case.context.fingerprint if case.context else _deciding_text(case)
    )


def _deciding_text(case: Case) -> str:
    marked = zip(case.evidence, case.deciding, strict=True)
    deciding = [sentence for sentence, decides in marked if decides] or case.evidence
    return " ".join(sentence.text for sentence in deciding)


def _difference(ours: str, theirs: str) -> tuple[tuple[Span, ...], str] | None:
    """Where our words differ, and the first of theirs that stand in their place."""
    a, b = list(_WORD.finditer(ours)), list(_WORD.finditer(theirs))
    matcher = SequenceMatcher(None, [w[0].lower() for w in a], [w[0].lower() for w in b], False)
    changes = [each for each in matcher.get_opcodes() if each[0] in ("replace", "delete")]
    if matcher.ratio() < _ALIKE or not 1 <= len(changes) <= 2:
        return None
    instead = [theirs[b[k].start() : b[n - 1].end()] for _, _, _, k, n in changes if k < n]
    return tuple(Span(a[i].start(), a[j - 1].end()) for _, i, j, _, _ in changes), "".join(
        instead[:1]
    )

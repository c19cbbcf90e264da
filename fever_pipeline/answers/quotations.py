"""Compares a quotation word for word with the source, and its speaker too.

A verifier accepts the same meaning in other words, which between quotation marks is a fault.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from fever_pipeline.answers.speakers import BLANK, SPEECH, are_the_same, speaker, speaker_of
from fever_pipeline.core.records import (
    MAX_EVIDENCE,
    Excerpt,
    Label,
    Misquote,
    Result,
    Sentence,
    Span,
)
from fever_pipeline.text.normal_forms import name_key

# The last sentence of a quotation of several.
_CLOSING = re.compile(r'^([^"\u201c\u201d]+[,.!?])["\u201d](?!\w)')
_QUOTED = re.compile(
    rf"{_CLOSING.pattern}|"
    r'(?<![\w.,!?])["\u201c\u201e\u00ab]([^"\u201c\u201d\u00bb]+)(?:["\u201d\u201c\u00bb]|$)|'
    r"(?<![\w.,!?])['\u2018]((?:[^'\u2019]|(?<=\w)['\u2019](?=\w))+)['\u2019](?!\w)"
)
# What an editor leaves out or puts in, and the end of a sentence, part a quotation into runs.
_RUN = re.compile(r"\[[^\]]*\]|((?:(?!\.\.\.|\. \. \.|\u2026|[.!?] +[A-Z]|\[).)+)")
_WORD = re.compile(r"[^\W_]+(?:['\u2019.,][^\W_]+)*")
# Fewer words are as often a term or a title.
_LEAST_WORDS = 4
_ALIKE = 0.6
_SENTENCES_AHEAD = 3


class _Word(NamedTuple):
    key: str
    start: int
    end: int
    sentence: int = 0


class _Fault(NamedTuple):
    """`spans` are words of the claim, and `instead` words of the source's sentence `sentence`."""

    kind: Misquote
    spans: tuple[Span, ...]
    sentence: Sentence | None = None
    instead: Span | None = None


def has_quotation(claim: str) -> bool:
    return any(len(run) >= _LEAST_WORDS for run in _runs(claim))


def with_quotations_checked(result: Result, source: Sequence[Sentence]) -> Result:
    """`source` has the pages of the evidence, each in its order. No probability changes."""
    fault = next(_Source(source).faults(result.claim.text, result.claim.setting.question), None)
    verdict = result.verdict
    if fault is None or (fault.sentence is None and verdict.label is not Label.SUPPORTS):
        return result
    if fault.sentence is None or fault.instead is None:
        label, says = Label.NOT_ENOUGH_INFO, None
    else:
        result, number = _with_sentence(result, fault.sentence)
        start, end = fault.instead.start, fault.instead.end
        label, says = Label.REFUTES, Excerpt(number, start, end, fault.sentence.text[start:end])
    verdict = replace(result.verdict, label=label, spans=fault.spans, source_says=says)
    return replace(result, verdict=replace(verdict, misquoted=fault.kind))


class _Source:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._unquoted = [_without_quotations(each.text) for each in sentences]
        self._wordings = [
            _words(each.text, sentence=number) for number, each in enumerate(sentences)
        ]
        # In '"We could," she said, "close it"' the quoted words run on.
        self._wordings += [
            [word for word in words if unquoted[word.start] == BLANK]
            for words, unquoted in zip(self._wordings, self._unquoted, strict=True)
            if BLANK in unquoted
        ]
        self._all_words = [word for words in self._wordings for word in words]

    def faults(self, claim: str, question: str) -> Iterator[_Fault]:
        unquoted = _without_quotations(claim)
        is_speech = bool(SPEECH.search(unquoted))
        for run in (each for each in _runs(claim) if len(each) >= _LEAST_WORDS):
            if holders := [words[0].sentence for words in self._wordings if _holds(words, run)]:
                faults = [self._wrong_speaker(claim, unquoted, at) for at in holders]
                yield from filter(None, faults[:1] if all(faults) else ())
            elif _holds(self._all_words, run) or _holds(_words(question), run):
                continue  # It runs over the end of a sentence, or only repeats what was asked.
            elif changed := self._changed_words(run):
                yield changed
            elif is_speech:
                yield _Fault(Misquote.NOT_FOUND, (Span(run[0].start, run[-1].end),))

    def _changed_words(self, run: Sequence[_Word]) -> _Fault | None:
        ours = [word.key for word in run]
        near = [w for w in self._wordings if len({e.key for e in w} & set(ours)) > 1]
        matchers = [SequenceMatcher(None, ours, [e.key for e in w], False) for w in near]
        shares = [sum(block.size for block in m.get_matching_blocks()) for m in matchers]
        if max(shares, default=0) < _ALIKE * len(ours):
            return None
        # Of equals the last, which is without the words round the quotation.
        best = max(range(len(near)), key=lambda i: (shares[i], i))
        theirs, spans, instead = near[best], [], []
        for kind, i, j, k, n in matchers[best].get_opcodes():
            is_edge = i == 0 or j == len(ours)
            if kind == "equal" or (kind == "insert" and (i == 0 or i == len(ours))):
                continue
            if kind != "replace":  # A word that was added or dropped is shown with its neighbours.
                i, j, k, n = max(i - 1, 0), min(j + 1, len(ours)), k - (i > 0), n + (j < len(ours))
            elif is_edge:
                k, n = (max(k, n - j), n) if i == 0 else (k, min(n, k + j - i))
            spans.append(Span(run[i].start, run[j - 1].end))
            instead.append(Span(theirs[k].start, theirs[n - 1].end))
        sentence = self._sentences[theirs[0].sentence]
        whole = Span(instead[0].start, instead[-1].end)
        return _Fault(Misquote.WORDS, (Span(spans[0].start, spans[-1].end),), sentence, whole)

    def _last_sentence(self, at: int) -> int:
        """Of a quotation whose speaker is named only after it."""
        for number, each in enumerate(self._sentences[at + 1 :][:_SENTENCES_AHEAD], at + 1):
            if BLANK in self._unquoted[number]:
                is_ours = _CLOSING.match(each.text) and not speaker(self._unquoted[at])
                return number if is_ours and each.page == self._sentences[at].page else at
        return at

    def _wrong_speaker(self, claim: str, unquoted: str, at: int) -> _Fault | None:
        at = self._last_sentence(at)
        page = self._sentences[at].page
        first = next(i for i, each in enumerate(self._sentences) if each.page == page)
        ours, found = speaker(unquoted), speaker_of(self._unquoted[first:], at - first)
        if ours is None or found is None or claim[ours[1] :].startswith(": "):
            return None
        number, theirs = first + found[0], found[1]
        sentence = self._sentences[number]
        names = claim[slice(*ours)], sentence.text[slice(*theirs)]
        source = " ".join(each.text for each in self._sentences)
        if are_the_same(*names, f"{sentence.title} {self._unquoted[number]}", source):
            return None
        return _Fault(Misquote.SPEAKER, (Span(*ours),), sentence, Span(*theirs))


def _runs(claim: str) -> Iterator[list[_Word]]:
    for quoted in _QUOTED.finditer(claim):
        for run in _RUN.finditer(claim, *quoted.span(quoted.lastindex or 0)):
            yield _words(claim, *run.span(1)) if run[1] else []


def _words(text: str, start: int = 0, end: int | None = None, sentence: int = 0) -> list[_Word]:
    found = _WORD.finditer(text, start, len(text) if end is None else end)
    return [_Word(_key(word[0]), *word.span(), sentence) for word in found]


def _key(word: str) -> str:
    return word.replace(",", "") if word[0].isdigit() else name_key(word).replace(" ", "") or word


def _holds(words: Sequence[_Word], run: Sequence[_Word]) -> bool:
    """Whole words, however they are spaced: "any more" is "anymore"."""
    text, wanted = ("".join(word.key for word in each) for each in (words, run))
    if wanted not in text:
        return False
    ends = {0, *accumulate(len(word.key) for word in words)}
    return any(text.startswith(wanted, at) and at + len(wanted) in ends for at in ends)


def _without_quotations(text: str) -> str:
    return _QUOTED.sub(lambda quoted: BLANK * len(quoted[0]), text)


def _with_sentence(result: Result, sentence: Sentence) -> tuple[Result, int]:
    """With this sentence among the evidence, and its number there."""
    for number, each in enumerate(result.evidence):
        if (each.page, each.line, each.text) == (sentence.page, sentence.line, sentence.text):
            return result, number
    kept = result.evidence[: max(len(result.evidence), MAX_EVIDENCE) - 1]
    verdict = result.verdict.rearranged([None, *range(len(kept))])
    return replace(result, evidence=(sentence, *kept), verdict=verdict), 0

"""Which sentences bear on a claim, judging by their words alone.

The first few are chosen to cover the claim between them, so that a statement about two things gets
evidence for each, and five sentences on its subject do not crowd out the one on its point.
"""

import heapq
import math
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from fever_pipeline.core.records import Claim, Sentence
from fever_pipeline.text.normal_forms import keys_apart, terms
from fever_pipeline.text.sentences import ends_sentence
from fever_pipeline.text.settings import in_setting

# Another page that has only one of a claim's unmet terms mostly has it by chance.
TELLING_TERMS = 2
_COVERING = 6
# What is left of a word's weight once a chosen sentence has it.
_COVERED_SHARE = 0.3
_SETTING_SHARE, _QUESTION_SHARE = 0.6, 0.25
_NEIGHBOUR_SHARE, _RECORD_SHARE = 0.4, 0.35
_USUAL_TERMS = 15
_ENTRY_CHARACTERS = 90
_FIGURES = {
    "<share>": re.compile(r"\d ?(?:%|per ?cent)"),
    "<money>": re.compile(r"[$\u00a3\u20ac] ?\d|\d (?:dollar|euro|pound|USD|EUR|GBP)"),
}
_UNSPACED = re.compile(r"[\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]+")
_OTHER_WORD_START = re.compile(r"\b[\u0370-\u06ff]{5}")


def unmet_terms(claim: str, sentences: Iterable[Sentence]) -> set[str]:
    return set(terms(claim)).difference(*(terms(each.titled_text) for each in sentences))


def matching_terms(text: str) -> set[str]:
    """Its terms, also as they are written apart or together: `OutdoorSeating`, "Take Out"."""
    apart = keys_apart(text)
    words = re.findall(r"[^\W\d]+", apart) if len(text) <= _ENTRY_CHARACTERS else []
    joined = " ".join(a + b for a, b in pairwise(words))
    return {*terms(f"{text} {apart} {joined}"), *_kinds_of_figure(text), *_pieces(text)}


def _pieces(text: str) -> list[str]:
    """What stands in for stems in other scripts: pairs of characters where there are no spaces,
    and elsewhere the starts of words."""
    pairs = (a + b for run in _UNSPACED.findall(text) for a, b in pairwise(run))
    return [*pairs, *_OTHER_WORD_START.findall(text.lower())]


def _kinds_of_figure(text: str) -> list[str]:
    """A wrong figure matches no word of its source, but is still a share or a sum of money."""
    return [kind for kind, pattern in _FIGURES.items() if pattern.search(text)]


class Relevance:
    """`sentences` are in the order of their source."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        titles = {title: matching_terms(title) for title in {each.title for each in sentences}}
        self._terms = [matching_terms(each.text) | titles[each.title] for each in sentences]
        self._holders: dict[str, list[int]] = defaultdict(list)
        for i, own in enumerate(self._terms):
            for term in own:
                self._holders[term].append(i)
        # A long sentence has some of any claim's words.
        self._dilution = [
            (1 + len(terms(each.text)) / _USUAL_TERMS) ** 0.5 for each in self._sentences
        ]
        self._records = _records(sentences)

    def best(
        self, claim: Claim, count: int, similarity: Sequence[float] = (), read: Sequence[int] = ()
    ) -> list[int]:
        """The positions of so many sentences, best first. `similarity` is added to each one's
        match, of which the best counts 1. Those that are `read` in any case come first."""
        weights = self._weights(claim)
        matches = self._matches(weights)
        top = max(matches, default=0.0) or 1.0
        extra = similarity or [0.0] * len(matches)
        chosen = self._covering(weights, extra, read)[:count]
        of_record: dict[int, float] = defaultdict(float)
        for i in chosen:
            of_record[self._records[i]] = max(of_record[self._records[i]], matches[i])

        def worth(i: int) -> float:
            beside = [matches[j] for j in (i - 1, i + 1) if self._is_beside(i, j)]
            near = _NEIGHBOUR_SHARE * max(beside, default=0.0)
            return matches[i] + top * extra[i] + near + _RECORD_SHARE * of_record[self._records[i]]

        rest = (i for i in range(len(matches)) if i not in chosen)
        return chosen + heapq.nlargest(count - len(chosen), rest, key=worth)

    def _covering(
        self, weights: dict[str, float], extra: Sequence[float], read: Sequence[int]
    ) -> list[int]:
        chosen: list[int] = []
        texts = set()
        for turn in range(min(_COVERING, len(self._sentences))):
            matches = self._matches(weights)
            unread = (i for i, s in enumerate(self._sentences) if s.titled_text not in texts)
            # As words are covered the best match falls, and `extra` must not outgrow it.
            top = max(matches)
            best = max(unread, key=lambda i: matches[i] + top * extra[i], default=None)
            if turn < len(read):
                best = read[turn]
            elif best is None or top <= 0:
                break
            chosen.append(best)
            texts.add(self._sentences[best].titled_text)
            weights = {
                term: weight * (_COVERED_SHARE if term in self._terms[best] else 1)
                for term, weight in weights.items()
            }
        return chosen

    def _weights(self, claim: Claim) -> dict[str, float]:
        question = claim.setting.question
        shares = dict.fromkeys([*terms(question), *_pieces(question)], _QUESTION_SHARE)
        shares |= dict.fromkeys(terms(in_setting(claim)), _SETTING_SHARE)
        shares |= dict.fromkeys(terms(f"{claim.text} {keys_apart(claim.text)}"), 1.0)
        shares |= dict.fromkeys([*_kinds_of_figure(claim.text), *_pieces(claim.text)], 1.0)
        count = len(self._sentences)
        return {
            term: share * math.log(1 + count / len(self._holders[term]))
            for term, share in shares.items()
            if term in self._holders
        }

    def _matches(self, weights: dict[str, float]) -> list[float]:
        sums = [0.0] * len(self._sentences)
        for term, weight in weights.items():
            for i in self._holders[term]:
                sums[i] += weight / self._dilution[i]
        return sums

    def _is_beside(self, i: int, j: int) -> bool:
        return 0 <= j < len(self._sentences) and self._sentences[i].page == self._sentences[j].page


def _records(sentences: Sequence[Sentence]) -> list[int]:
    """For each sentence, the first of its run of short entries: a record, a list or a table."""
    firsts: list[int] = []
    was_entry = False
    for i, each in enumerate(sentences):
        is_entry = len(each.text) <= _ENTRY_CHARACTERS and (
            bool(each.quote) or not ends_sentence(each.text)
        )
        goes_on = is_entry and was_entry and each.page == sentences[i - 1].page
        firsts.append(firsts[-1] if goes_on else i)
        was_entry = is_entry
    return firsts

"""Runs of a text's tokens that could be page titles."""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from fever_pipeline.text.normal_forms import name_key
from fever_pipeline.text.words import words as words_of

_MAX_WORDS = 14
# The selector looks for names in the sentences that the retriever has just looked in.
_REMEMBERED_TEXTS = 1024
_ARTICLES = ("a", "an", "the")


class Span(NamedTuple):
    """Words `start` up to `end`. `proper` is how much it looks like a whole name, from 0 to 1.
    It `has_stray_edge` if it starts or ends with a small word that no capital ties to it, as in
    "of Paris". It `opens` the text if at most an article comes before it."""

    text: str
    key: str
    start: int
    end: int
    proper: float
    has_stray_edge: bool
    opens: bool

    def is_inside(self, other: "Span") -> bool:
        is_shorter = self.end - self.start < other.end - other.start
        return is_shorter and other.start <= self.start and self.end <= other.end


@lru_cache(_REMEMBERED_TEXTS)
def name_spans(text: str) -> tuple[Span, ...]:
    return tuple(spans(text, names_only=True))


def spans(text: str, *, names_only: bool = False, max_words: int = _MAX_WORDS) -> Iterator[Span]:
    """Every run of words, or with `names_only` those that are written like one name."""
    words = words_of(text)
    # Capitals mean nothing in text that is all in one case.
    is_cased = not (text.islower() or text.isupper())
    capital = [is_cased and not word.text[0].islower() and word.text[0] != "'" for word in words]
    small = [word.is_small for word in words]
    for start, first in enumerate(words):
        if names_only and not capital[start]:
            continue
        joins_previous = (
            start > 0 and capital[start - 1] and words[start - 1].position == first.position - 1
        )
        joins_previous &= not (start == 1 and small[0])
        opens = start == 0 or (start == 1 and words[0].text.lower() in _ARTICLES)
        for end in range(start + 1, min(start + max_words, len(words)) + 1):
            if names_only and not capital[end - 1]:
                if small[end - 1]:
                    continue
                break
            last = words[end - 1]
            joins_next = (
                end < len(words) and capital[end] and words[end].position == last.position + 1
            )
            proper = (capital[start] + capital[end - 1]) / 2
            if joins_previous or joins_next:
                proper /= 2
            if all(small[start:end]) and (end == 1 or not proper):
                proper = 0.0
                if start > 0:
                    continue
            surface = text[first.offset : last.offset + len(last.text)]
            has_stray_edge = (small[start] and not capital[start]) or (
                small[end - 1] and not capital[end - 1]
            )
            has_stray_edge |= start == 0 and small[0] and not any(capital[1:end]) and end > 1
            if key := name_key(surface):
                yield Span(surface, key, start, end, proper, has_stray_edge, opens)

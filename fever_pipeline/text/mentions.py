"""Runs of a text's tokens that could be page titles."""

from collections.abc import Iterator
from dataclasses import dataclass

from fever_pipeline.text.normal_forms import name_key
from fever_pipeline.text.words import english

_MAX_WORDS = 14
_ARTICLES = ("a", "an", "the")


@dataclass(frozen=True)
class Span:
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


def spans(text: str, *, names_only: bool = False, max_words: int = _MAX_WORDS) -> Iterator[Span]:
    """Every run of words, or with `names_only` those that are written like one name."""
    words = [token for token in english().tokenizer(text) if name_key(token.text)]
    # Capitals mean nothing in text that is all in one case.
    is_cased = not (text.islower() or text.isupper())
    capital = [is_cased and not word.text[0].islower() and word.text[0] != "'" for word in words]
    for start, first in enumerate(words):
        for end in range(start + 1, min(start + max_words, len(words)) + 1):
            if names_only and not (capital[start] and capital[end - 1]):
                continue
            if names_only and any(
                not capital[i] and not words[i].is_stop for i in range(start, end)
            ):
                break
            last = words[end - 1]
            joins_previous = start > 0 and capital[start - 1] and words[start - 1].i == first.i - 1
            joins_previous &= not (start == 1 and words[0].is_stop)
            joins_next = end < len(words) and capital[end] and words[end].i == last.i + 1
            proper = (capital[start] + capital[end - 1]) / 2
            if joins_previous or joins_next:
                proper /= 2
            if all(word.is_stop for word in words[start:end]) and (end == 1 or not proper):
                proper = 0.0
                if start > 0:
                    continue
            surface = text[first.idx : last.idx + len(last)]
            has_stray_edge = any(words[i].is_stop and not capital[i] for i in (start, end - 1))
            has_stray_edge |= start == 0 and first.is_stop and not any(capital[1:end]) and end > 1
            opens = start == 0 or (start == 1 and words[0].lower_ in _ARTICLES)
            yield Span(surface, name_key(surface), start, end, proper, has_stray_edge, opens)

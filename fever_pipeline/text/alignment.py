"""Where the plain words that a reader gave stand in their marked-up source."""

import html
import re
import unicodedata
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from fever_pipeline.text.normal_forms import nfc

Span = tuple[int, int]

_MARKUP = re.compile(
    r"</?[a-zA-Z][\w-]*(?:\s[^<>]{0,500})?/?>|(?<=\])\([^()\n]{0,500}\)|\[\^\w{1,20}\]:?|"
    r"^[ \t>]*[-*+] \[[xX ]\](?=\s)|^[ \t]*(?:```|~~~)\w*|&#?\w{1,8};",
    re.M,
)
_LIST_NUMBERS = re.compile(r"(?:\W*\d{1,9}(?:[.)\ufe0f]|$))*\W*")
_WORD = re.compile(r"[^\W_]+")
_OPENERS = "\"'\u201c\u2018([$\u00a3\u20ac"
_CLOSING = re.compile(
    r"(?:[*_`]{0,3}|\]\([^()\n]{0,500}\)|</\w+>)?[.,:;!?%)\"'\u201d\u2019\u2026\u0300-\u036f]+|\]\([^()\n]{0,500}\)"
)
_ANCHOR = 12
_REACH = 5000


class Aligner:
    """Compares letters and digits alone. Texts must be asked for in the source's order."""

    def __init__(self, source: str) -> None:
        self._source = source
        visible = _MARKUP.sub(_visible, source)
        self._offsets = [i for i, character in enumerate(visible) if character.isalnum()]
        self._letters = "".join(_base(visible[i]) for i in self._offsets)
        self._next = 0

    def find(self, words: str) -> Span:
        letters = "".join(_base(c) for c in _MARKUP.sub(_visible, nfc(words)) if c.isalnum())
        limit = self._next + len(letters) + _REACH
        start = self._letters.find(letters, self._next, limit)
        end = start + len(letters)
        if start < 0:
            start, end = self._loosely(letters, limit)
        if not letters or start >= len(self._offsets):
            position = self._offsets[self._next - 1] + 1 if self._next else 0
            return position, position
        self._next = end = min(end, len(self._offsets))
        first, last = self._offsets[start], self._offsets[end - 1] + 1
        if entity := re.match(r"&#?\w{1,8};", self._source[last - 1 : last + 10]):
            last += len(entity[0]) - 1
        # Signs such as the minus of "-5" or the pluses of "C++" belong to the words.
        marks = [i for i, character in enumerate(words) if character.isalnum()] or [0]
        before, after = words[: marks[0]], words[marks[-1] + 1 :]
        first -= len(before) * self._source.endswith(before, 0, first)
        last += len(after) * self._source.startswith(after, last)
        while first and self._source[first - 1] in _OPENERS:
            first -= 1
        while closing := _CLOSING.match(self._source, last):
            last = closing.end()
        return first, last

    def uncovered(self, spans: Sequence[Span]) -> Iterator[Span]:
        """The runs of words that lie in none of these spans, which must be in order."""
        ends = [0, *(end for _, end in spans)]
        starts = [*(start for start, _ in spans), len(self._source)]
        for low, high in zip(ends, starts, strict=True):
            first, last = bisect_left(self._offsets, low), bisect_left(self._offsets, high)
            if first < last:
                start, end = self._offsets[first], self._offsets[last - 1] + 1
                if not _LIST_NUMBERS.fullmatch(self._source, start, end):
                    yield start, end

    def _loosely(self, letters: str, limit: int) -> Span:
        """The source has more here than was read, such as struck words: match a piece at a time."""
        start = position = -1
        while letters:
            for size in range(min(_ANCHOR, len(letters)), 0, -1):
                since = self._next if position < 0 else position
                found = self._letters.find(
                    letters[:size], since, limit if position < 0 else since + 200
                )
                if found >= 0:
                    start, position = found if start < 0 else start, found + size
                    break
            letters = letters[size:]
        return (start, position) if start >= 0 else (len(self._offsets),) * 2


def line_starts(text: str) -> list[int]:
    return [0, *(each.end() for each in re.finditer(r"\r\n?|\n", text))]


def carried_over(span: Span, plain: str, written: str) -> Span | None:
    """Where the words in a span of `plain` stand in `written`, the same sentence with other markup,
    spacing or column names. None if it has none of them."""
    if (start := written.find(plain)) >= 0:
        return start + span[0], start + span[1]
    ours, theirs = list(_WORD.finditer(plain)), list(_WORD.finditer(_MARKUP.sub(_visible, written)))
    a, b = ([nfc(word[0]).casefold() for word in words] for words in (ours, theirs))
    pairs = [
        (ours[i + n], theirs[j + n])
        for i, j, size in SequenceMatcher(None, a, b, autojunk=False).get_matching_blocks()
        for n in range(size)
        if span[0] < ours[i + n].end() and ours[i + n].start() < span[1]
    ]
    if not pairs:
        return None
    # Signs at the ends, as in "$5" or "5%", come along if they are written alike.
    before, after = plain[span[0] : pairs[0][0].start()], plain[pairs[-1][0].end() : span[1]]
    start, end = pairs[0][1].start(), pairs[-1][1].end()
    return (
        start - len(before) * written.endswith(before, 0, start),
        end + len(after) * written.startswith(after, end),
    )


def _visible(markup: re.Match[str]) -> str:
    shown = html.unescape(markup[0])[:1] if markup[0].startswith("&") else ""
    return shown.ljust(len(markup[0]))


def _base(character: str) -> str:
    return unicodedata.normalize("NFKD", character)[0]

"""Raised and struck text in a PDF. liteparse loses them, so PDFium is asked."""

import re
from collections.abc import Iterator
from ctypes import c_double
from typing import Any, NamedTuple

from pypdfium2 import raw

from fever_pipeline.documents.visibility import raised

_CONTEXT = 14
_DIGIT = re.compile(r"(?<=\S)\s{0,2}([-\u2212]?\d)")
_NUMBER = re.compile(r"[-\u2212]?\d{1,3}")
_THICKEST_STRIKE = 2.5


class Edit(NamedTuple):
    """The text `written` after the words `before` is to read as `meant`."""

    position: int
    before: str
    written: str
    meant: str

    def apply(self, text: str) -> str:
        before, written = (r"\s*".join(map(re.escape, "".join(s.split()))) for s in self[1:3])
        # With no words before it, the text must at least be whole words.
        before = before or r"(?<!\w)"
        return re.sub(
            rf"({before})\s*{written}", lambda match: match[1] + self.meant, text, count=1
        )


def edits(page: Any, letters: Any, text: str) -> list[Edit]:
    """Last first, so that each still finds the words before it. `text` is that of the `letters`."""
    count = letters.count_chars()
    if len(text) != count:  # Offsets must be PDFium's own.
        text = "".join(letter_at(letters, i) for i in range(count))
    return sorted([*_raised_numbers(letters, text), *_struck(page, letters, text)], reverse=True)


def letter_at(letters: Any, index: int) -> str:
    return chr(min(raw.FPDFText_GetUnicode(letters, index), 0x10FFFF))


def _raised_numbers(letters: Any, text: str) -> Iterator[Edit]:
    for match in _DIGIT.finditer(text):
        base, start = match.start() - 1, match.start(1)
        height = _height(letters, base)
        lift = _baseline(letters, start) - _baseline(letters, base)
        is_raised = 0.15 * height < lift < 0.7 * height and _height(letters, start) < 0.9 * height
        if is_raised and (number := _NUMBER.match(text, start)):
            before = _words_before(text, base + 1)
            yield Edit(start, before, number[0], raised(number[0], before))


def _struck(page: Any, letters: Any, text: str) -> Iterator[Edit]:
    for path in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1):
        left, bottom, right, top = path.get_bounds()
        if top - bottom > _THICKEST_STRIKE or right - left < 3:
            continue
        y = (top + bottom) / 2
        first, last = (letters.get_index(x, y, 2, 0.5) for x in (left + 2, right - 2))
        if first is None or last is None or not 0 <= first <= last:
            continue
        # An underline or a table's rule passes under the letters, or over them.
        if all(
            0.12 < (y - _baseline(letters, i)) / (_height(letters, i) or 1) < 0.45
            for i in (first, last)
        ):
            yield Edit(first, _words_before(text, first), text[first : last + 1], "")


def _words_before(text: str, position: int) -> str:
    """Only those of the same line, since the line before may belong to another block."""
    return text[max(0, position - _CONTEXT) : position].rpartition("\n")[2]


def _baseline(letters: Any, index: int) -> float:
    x, y = c_double(), c_double()
    raw.FPDFText_GetCharOrigin(letters, index, x, y)
    return y.value


def _height(letters: Any, index: int) -> float:
    _, bottom, _, top = letters.get_charbox(index, loose=True)
    return float(top - bottom)

"""Whether a hyphen at a line's end belongs to its word. This is the one place that decides."""

import re
from collections.abc import Iterable

from fever_pipeline.documents.blocks import PAGE_BREAK

# PDFium writes a hyphen at a line's end as one of two marks.
LINE_END_HYPHENS = "\x02\ufffe"
_AT_LINE_END = re.compile(rf"(?<![A-Za-z])([A-Za-z]{{1,30}})[{LINE_END_HYPHENS}]\s*([a-z]{{1,30}})")
# liteparse either joins the two parts, or leaves the hyphen and a space between them.
_LAID_OUT = re.compile(r"(?<![A-Za-z])([A-Za-z]{1,60})(?:-\s+([A-Za-z]{1,30}))?")
_SHORTEST_PART = 4
_NUMBER = (
    "(?:one|two|three|four|five|six|seven|eight|nine|ten|twelve|twenty|thirty|forty|fifty|sixty|"
    "seventy|eighty|ninety)"
)
_ALWAYS = re.compile(
    rf"{_NUMBER}-(?:{_NUMBER}|first|second|third|\w+th|half|quarter|year|month|week|day|hour|minute)s?|"
    r"(?:self|well|half|cross)-(?!ish|ing|less|ness|way|word|road)\w{3,}|"
    r"(?:long|short|full|part)-(?:term|time)|\w{3,}-(?:based|related|specific|driven|owned|free)"
)


class Hyphens:
    """It goes by the document's other words, and by the compounds that English always writes so."""

    def __init__(self, pages: Iterable[str]) -> None:
        text = "\n".join(pages)
        rest = _AT_LINE_END.sub(" ", text).lower()
        self._words = set(re.findall(r"[a-z]+", rest))
        self._pairs = set(re.findall(r"(?<![a-z])(?=([a-z]+)-([a-z]+))", rest))
        self._joined = {a + b: (a, b) for a, b in _AT_LINE_END.findall(text)}

    def mended(self, text: str) -> str:
        return _LAID_OUT.sub(self._mended, text)

    def _mended(self, match: re.Match[str]) -> str:
        first, second = match.groups() if match[2] else self._joined.get(match[1], (match[1], ""))
        is_open = second in ("and", "or", "to") and (first + second).lower() not in self._words
        if not second or (match[2] and is_open):  # "pre- and post-"
            return match[0]
        breaks = PAGE_BREAK * match[0].count(PAGE_BREAK)
        return first + "-" * self._is_its_own(first.lower(), second) + second + breaks

    def _is_its_own(self, first: str, second: str) -> bool:
        if not second.islower():
            return True
        if first + second in self._words:
            return False
        are_words = all(
            len(part) >= _SHORTEST_PART and part in self._words for part in (first, second)
        )
        return (
            are_words
            or (first, second) in self._pairs
            or bool(_ALWAYS.fullmatch(f"{first}-{second}"))
        )

"""Word's automatic numbers of clauses and headings, which are not in the text that it stores."""

import re
from collections.abc import Iterator
from typing import Any

W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_ROMAN = list(
    zip(
        (1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1),
        "m cm d cd c xc l xl x ix v iv i".split(),
        strict=True,
    )
)
_LEVELS = 9
_LARGEST_SPELT = 4000


def value(element: Any, path: str) -> str | None:
    found = None if element is None else element.find("/".join(W + tag for tag in path.split("/")))
    return None if found is None else str(found.get(f"{W}val", ""))


class Styles:
    def __init__(self, root: Any) -> None:
        self._by_id = {each.get(f"{W}styleId"): each for each in root.iter(f"{W}style")}

    def behind(self, paragraph: Any) -> Iterator[Any]:
        """The paragraph's style, and then those that it is based on."""
        name, seen = value(paragraph, "pPr/pStyle"), set()
        while name in self._by_id and name not in seen:
            seen.add(name)
            yield self._by_id[name]
            name = value(self._by_id[name], "basedOn")

    def setting(self, paragraph: Any, path: str) -> str | None:
        found = (value(each, path) for each in (paragraph, *self.behind(paragraph)))
        return next((each for each in found if each is not None), None)

    def name(self, paragraph: Any) -> str:
        """A built-in style's name is English in the file, whatever the language of its id."""
        own = value(next(self.behind(paragraph), None), "name")
        return (own or value(paragraph, "pPr/pStyle") or "").lower()

    def rank(self, paragraph: Any) -> int:
        """A heading's, from 1, or else 0."""
        if (level := self.setting(paragraph, "pPr/outlineLvl")) is not None:
            return (int(level) + 1) % (_LEVELS + 1)
        named = re.fullmatch(r"heading ?(\d)", self.name(paragraph))
        return int(named[1]) if named else 0


class Numbers:
    """Ask it about every paragraph, in order."""

    def __init__(self, root: Any, styles: Styles) -> None:
        self._styles = styles
        self._lists = {each.get(f"{W}numId"): each for each in root.iterfind(f"{W}num")}
        self._schemes = {e.get(f"{W}abstractNumId"): e for e in root.iterfind(f"{W}abstractNum")}
        self._counts: dict[str | None, dict[int, int]] = {}
        self._begun: set[tuple[str | None, int]] = set()

    def of(self, paragraph: Any) -> str:
        """Empty for a bullet, and for a paragraph in no list."""
        number = self._styles.setting(paragraph, "pPr/numPr/numId")
        if number not in self._lists:
            return ""
        scheme = value(self._lists[number], "abstractNumId")
        depth = self._depth(paragraph, number)
        # Lists of one scheme count on from each other, unless one is told to start again.
        counts = self._counts.setdefault(scheme, {})
        restart = value(self._override(number, depth), "startOverride")
        if restart and (number, depth) not in self._begun:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts[depth] + 1 if depth in counts else self._start(number, depth)
        self._begun.add((number, depth))
        for deeper in range(depth + 1, _LEVELS):
            counts.pop(deeper, None)
        level = self._level(number, depth)
        if value(level, "numFmt") in ("bullet", "none"):
            return ""

        def written(match: re.Match[str]) -> str:
            own = int(match[1]) - 1
            is_legal = value(level, "isLgl") is not None
            form = "decimal" if is_legal else value(self._level(number, own), "numFmt") or ""
            return _spelt(counts.setdefault(own, self._start(number, own)), form)

        return re.sub(r"%([1-9])", written, value(level, "lvlText") or "").strip()

    def _depth(self, paragraph: Any, number: str | None) -> int:
        if (given := self._styles.setting(paragraph, "pPr/numPr/ilvl")) is not None:
            return int(given)
        style = value(paragraph, "pPr/pStyle")
        linked = (
            d for d in range(_LEVELS) if style and value(self._level(number, d), "pStyle") == style
        )
        return next(linked, 0)

    def _override(self, number: str | None, depth: int) -> Any:
        return self._lists[number].find(f"{W}lvlOverride[@{W}ilvl='{depth}']")

    def _level(self, number: str | None, depth: int) -> Any:
        owners = (
            self._override(number, depth),
            self._schemes.get(value(self._lists[number], "abstractNumId")),
        )
        levels = (each.find(f"{W}lvl[@{W}ilvl='{depth}']") for each in owners if each is not None)
        return next((each for each in levels if each is not None), None)

    def _start(self, number: str | None, depth: int) -> int:
        return int(value(self._level(number, depth), "start") or 1)


def _spelt(count: int, form: str) -> str:
    if not 0 < count < _LARGEST_SPELT or not form.endswith(("Letter", "Roman")):
        return f"{count:02}" if form == "decimalZero" else str(count)
    if form.endswith("Letter"):
        text = chr(ord("a") + (count - 1) % 26) * ((count - 1) // 26 + 1)
    else:
        text = ""
        for worth, letters in _ROMAN:
            times, count = divmod(count, worth)
            text += letters * times
    return text.upper() if form.startswith("upper") else text

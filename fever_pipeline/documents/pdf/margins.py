"""A PDF's running headers, footers and page numbers."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import Any

from fever_pipeline.text.normal_forms import name_key

_MARGIN = 0.13
_NUMBER = re.compile(r"\d{1,5}")
_PAGE_NUMBER = re.compile(
    r"\W*(?:page\W*)?(?:\d{1,4}|[ivx]{1,6})(?:\W*(?:of|/)\W*\d{1,4})?\W*", re.I
)


def running_items(pages: Sequence[Any]) -> set[tuple[int, float, float]]:
    """(page, x, y) of the text in lines that another page repeats at the same height, but for a
    number that counts with the pages. A repeated row of a table is not set apart, and stays."""
    lines = [(page, line) for page in pages for line in _margin_lines(page)]
    counts = Counter(key for page, line in lines for key in _keys(page, line))
    found = set()
    for page, line in lines:
        is_number = _PAGE_NUMBER.fullmatch(" ".join(item.text for item in line))
        is_repeated = any(counts[key] > 1 for key in _keys(page, line))
        if is_number or (is_repeated and not _heads_columns(page, line)):
            found |= {(page.page_num, item.x, item.y) for item in line}
    return found


def has_lost_text(page: Any, running: set[tuple[int, float, float]]) -> bool:
    """liteparse takes any lines that differ only in their digits for running ones, rows too."""
    words = [
        text
        for block in page.blocks or ()
        for text in (
            block.text or "",
            *(block.lines or ()),
            *(cell.text for row in [block.header or [], *(block.rows or ())] for cell in row),
        )
    ]
    kept = _letters(" ".join(words))
    return any(
        (page.page_num, item.x, item.y) not in running and _letters(item.text) not in kept
        for line in _margin_lines(page)
        for item in line
    )


def _letters(text: str) -> str:
    return name_key(text).replace(" ", "")


def _margin_lines(page: Any) -> list[list[Any]]:
    outer = [i for i in page.text_items if not _MARGIN < i.y / page.height < 1 - _MARGIN]
    outer.sort(key=lambda item: (round(item.y / 4), item.x))
    return [list(line) for _, line in groupby(outer, lambda item: round(item.y / 4))]


def _keys(page: Any, line: list[Any]) -> set[tuple[object, ...]]:
    text, height = " ".join(item.text for item in line), round(line[0].y / 4)
    counted = (
        (height, text[: n.start()], int(n[0]) - page.page_num, text[n.end() :])
        for n in _NUMBER.finditer(text)
    )
    return {(height, text), *counted}


def _heads_columns(page: Any, line: list[Any]) -> bool:
    below = [i for i in page.text_items if 0.5 < (i.y - line[0].y) / (line[0].height or 1) < 2.5]
    return len(line) > 1 and len(below) >= len(line) and line[0].y < page.height / 2

"""From a table's grid of cells to rows that name their columns."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from fever_pipeline.documents.blocks import Block, Kind
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.text.sentences import ends_sentence

CAPTION = re.compile(r"\s*Table\s+[A-Z]?[\d.-]*\d(?:\s*[:.\u2013\u2014-]\s|\s+[A-Z])")
_LONGEST_HEADER = 90
_QUANTITY = re.compile(r"\W*\d[\d\W]*")
_YEAR = re.compile(r"(?:19|20)\d\d")


class Cell(NamedTuple):
    """A merged cell stands, as the same object, in every place that it covers."""

    text: str
    is_header: bool = False
    is_bold: bool = False


class GridRow(NamedTuple):
    cells: Sequence[Cell]
    line: int = 0
    page: int = 0


def table_blocks(grid: Sequence[GridRow], caption: str = "") -> Iterator[Block]:
    rows = [row for row in grid if any(cell.text.strip() for cell in row.cells)]
    split = [row for row in rows if not _is_band(row)]
    is_keyed = _is_keys_and_values(split)
    headers = [] if is_keyed else split[: header_count(split)]
    columns = [
        " ".join(dict.fromkeys(tidy(r.cells[i].text) for r in headers if i < len(r.cells))).strip()
        for i in range(max((len(row.cells) for row in rows), default=0))
    ]
    group = ""
    for row in rows:
        if _is_band(row):
            text = row.cells[0].text
            # A band across the table names the rows under it, or else is a remark.
            is_name = len(text) <= _LONGEST_HEADER and not ends_sentence(text)
            group = tidy(text) if is_name else group
            yield Block(Kind.PARAGRAPH, text, row.line, row.page)
        elif not any(row is header for header in headers):
            cells = _named_cells(row.cells, columns)
            words = " | ".join(tidy(value) for _, value in cells)
            if is_keyed and len(cells) == 2:
                cells = [(tidy(cells[0][1]), cells[1][1])]
            title = " > ".join(filter(None, [tidy(caption), group]))
            yield Block(Kind.ROW, words, row.line, row.page, cells=cells, caption=title)


def header_count(rows: Sequence[GridRow]) -> int:
    """Rows marked as headers; or else the first row, if it reads like names."""
    if len(rows) < 2:
        return 0
    marked = 0
    while marked < len(rows) - 1 and all(
        c.is_header or not c.text.strip() for c in rows[marked].cells
    ):
        marked += 1
    first = rows[0].cells
    if marked or not all(may_name_a_column(cell.text) for cell in first):
        return marked
    has_subcolumns = any(a is b and a.text.strip() for a, b in pairwise(first))
    is_two_deep = has_subcolumns and len(rows) > 2
    return 2 if is_two_deep and all(may_name_a_column(c.text) for c in rows[1].cells) else 1


def may_name_a_column(text: str) -> bool:
    text = text.strip()
    return len(text) <= _LONGEST_HEADER and bool(
        not _QUANTITY.fullmatch(text) or _YEAR.fullmatch(text)
    )


def _is_band(row: GridRow) -> bool:
    return all(cell is row.cells[0] for cell in row.cells)


def _is_keys_and_values(rows: Sequence[GridRow]) -> bool:
    """Two columns, of which the first names the second in every row."""
    if not rows or any(len(row.cells) != 2 for row in rows):
        return False
    key, value = rows[0].cells
    stands_out = (key.is_header, key.is_bold) > (value.is_header, value.is_bold)
    return stands_out or (key.text.rstrip().endswith(":") and not value.is_header)


def _named_cells(cells: Sequence[Cell], columns: Sequence[str]) -> list[tuple[str, str]]:
    named: list[tuple[str, str]] = []
    for i, cell in enumerate(cells):
        if not cell.text.strip():
            continue
        if not i or cell is not cells[i - 1]:
            named.append((columns[i], cell.text))
        elif columns[i] != columns[i - 1]:
            named[-1] = (f"{named[-1][0]}, {columns[i]}", cell.text)
    return named


def with_captions(blocks: Sequence[Block]) -> list[Block]:
    """Give rows the "Table 3: ..." that stands just above their table, or else just below."""
    result, used, start = list(blocks), -1, 0
    while start < len(blocks):
        end = start
        while end < len(blocks) and _is_of_a_table(blocks, end):
            end += 1
        near = [i for i in (start - 1, end) if used < i < len(blocks) and end > start]
        if found := [i for i in near if CAPTION.match(blocks[i].text)]:
            used = found[0]
            for i in range(start, end):
                parts = filter(None, [tidy(blocks[used].text), blocks[i].caption])
                result[i] = blocks[i]._replace(caption=" > ".join(parts))
        start = end + 1
    return result


def _is_of_a_table(blocks: Sequence[Block], position: int) -> bool:
    """A row, or the band that names the rows after it."""
    block, after = blocks[position], blocks[position + 1 : position + 2]
    is_band = any(row.kind is Kind.ROW and row.caption == tidy(block.text) for row in after)
    return block.kind is Kind.ROW or is_band

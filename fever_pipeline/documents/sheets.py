"""Spreadsheets as sources: each row with its column names, its sheet, and the title above it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise, zip_longest

from fever_pipeline.documents.blocks import Block, Document, Kind
from fever_pipeline.documents.table_rows import may_name_a_column
from fever_pipeline.formats.decoding import decode
from fever_pipeline.formats.header import Cells, reads_like_names
from fever_pipeline.formats.tables import delimited_cells
from fever_pipeline.formats.workbook import Faulty, shown_sheets
from fever_pipeline.text.normal_forms import tidy

_UNNAMED_SHEET = re.compile(r"(?:Sheet|Tabelle|Feuil|Hoja|Foglio|Blad|Planilha) ?\d*")
_UNIT = re.compile(r"[^\w\s]{1,3}|\(.{1,20}\)|(?!yes|no)[a-z/]{1,3}|USD|EUR|GBP")
_TITLE_LINES = 3


def read_delimited(data: bytes, name: str) -> Document:
    return Document(_blocks(delimited_cells(decode(data, name), name)))


def read_workbook(data: bytes, name: str) -> Document:
    """Its `gaps` are complete once its blocks have been gone through."""
    gaps: list[str] = []

    def blocks() -> Iterator[Block]:
        for sheet, rows in shown_sheets(data, name):
            heading = "" if _UNNAMED_SHEET.fullmatch(sheet) else sheet
            yield Block(Kind.SHEET, heading, caption=sheet)
            yield from _blocks(_without_faults(rows, sheet, gaps))

    return Document(blocks(), gaps=gaps)


def _without_faults(rows: Iterable[Cells], sheet: str, gaps: list[str]) -> Iterator[Cells]:
    is_noted = False
    for row in rows:
        if not is_noted and any(isinstance(v, Faulty) and v.startswith("=") for v in row.values):
            gaps.append(f"sheet {sheet} has formulas that were never calculated. Save it in Excel")
            is_noted = True
        values = ["" if isinstance(each, Faulty) else each for each in row.values]
        if any(values):
            yield row._replace(values=values)


def _blocks(rows: Iterator[Cells]) -> Iterator[Block]:
    """A sheet may hold several tables, each under lines of its own that have one cell."""
    columns: Sequence[str] = ()
    titles: list[str] = []
    above: list[Cells] = []
    pairs = pairwise(chain(rows, [Cells(0, [])]))
    for row, following in pairs:
        is_apart = row.follows_gap or bool(above) or not columns
        if row.width == 1 and (is_apart or not row.values[0]):
            above.append(row)
            yield Block(Kind.PARAGRAPH, _only_cell(row), row.number)
            continue
        if list(map(tidy, row.values)) == columns and not above:
            continue
        is_titled = bool(above) and above[0].follows_gap
        if is_apart and _is_header(row, following, bool(columns), is_titled):
            has_two_lines = _has_subcolumns(row, following)
            columns = _names(row, following if has_two_lines else None)
            titles = [tidy(_only_cell(each)) for each in above[-_TITLE_LINES:]]
            list(islice(pairs, int(has_two_lines)))
        else:
            # A line inside a table names the rows under it.
            titles = [*titles[: _TITLE_LINES - 1], tidy(_only_cell(above[-1]))] if above else titles
            named = zip_longest(columns, row.values, fillvalue="")
            cells = [(column, value) for column, value in named if value]
            words = " | ".join(tidy(value) for _, value in cells)
            yield Block(Kind.ROW, words, row.number, cells=cells, caption=" > ".join(titles))
        above = []


def _only_cell(row: Cells) -> str:
    return str(next(each for each in row.values if each))


def _is_header(row: Cells, following: Cells, has_columns: bool, is_titled: bool) -> bool:
    """After a blank line, a row of words is a new header only if figures follow in its columns.
    Under a title of its own, a date or a code counts as a figure too."""
    if not following.width or not all(map(may_name_a_column, row.values)):
        return False
    if not has_columns:
        is_note = str(row.values[0]).endswith(":") or (
            following.follows_gap and following.width > row.width
        )
        return not is_note
    if is_titled and not re.search(r"\d", "".join(row.values)):
        return any(map(str.isdigit, "".join(following.values)))
    return reads_like_names(row) and not all(map(may_name_a_column, following.values))


def _has_subcolumns(row: Cells, following: Cells) -> bool:
    """A merged name leaves the cells beside it empty, and the next row fills them with names. Or
    the next row has the columns' units."""
    first, *others = following.values
    if not all(map(may_name_a_column, following.values)):
        return False
    filled = [own for i, own in enumerate(others, 1) if own and not "".join(row.values[i : i + 1])]
    are_units = all(_UNIT.fullmatch(each) for each in others if each)
    return len(filled) > 1 if first else bool(filled) or are_units


def _names(row: Cells, second: Cells | None) -> list[str]:
    if second is None:
        return list(map(tidy, row.values))
    names, over = [], ""
    for upper, lower in zip_longest(row.values, second.values, fillvalue=""):
        over = upper or over
        names.append(tidy(f"{over} {lower}".removesuffix(" -")))
    return names

"""CSV, TSV and xlsx: find the header, then name each row's cells by it."""

import csv
import warnings
from collections.abc import Iterable, Iterator
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from typing import Any, NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.decoding import check_expansion
from fever_pipeline.formats.fields import FORMULA_STARTS, Keys, RawRow, field_key, lines_of

_HEADER_SEARCH_ROWS = 30
_SAMPLE_ROWS = 500
_MAX_CELL_CHARACTERS = 4 << 20

Cells = tuple[int, list[Any]]
"""A row's first line, and its cells."""


class _Dialect(NamedTuple):
    delimiter: str
    is_quoted: bool = True


# Scripts write tab-separated text without quoting, so there a quotation mark may be just that.
_DIALECTS = [_Dialect(","), _Dialect(";"), _Dialect("\t"), _Dialect("\t", False), _Dialect("|")]


class _BrokenTableError(FeverError):
    pass


def delimited_rows(text: str, name: str, keys: Keys, is_table: bool) -> Iterator[RawRow] | None:
    """None if the text has no header and need not be a table."""
    fits = {dialect: fit for dialect in _DIALECTS if (fit := _fit(text, dialect, keys))}
    if fits:
        dialect = max(fits, key=lambda each: fits[each][:2])
        return _named(_split(text, dialect, name), fits[dialect][-1], "line")
    if is_table and text.strip():
        raise _no_header(name, keys, next(filter(str.strip, lines_of(text))).strip())
    return None


def workbook_rows(data: bytes, name: str, keys: Keys) -> Iterator[RawRow]:
    import openpyxl

    try:
        check_expansion(data, name)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=True)
        heads = {sheet: list(islice(_sheet_cells(sheet), _HEADER_SEARCH_ROWS)) for sheet in book}
        headers = {sheet: h for sheet, rows in heads.items() if (h := _header(rows, keys))}
        if not headers:
            first = next((cells for rows in heads.values() for _, cells in rows), [])
            raise _no_header(name, keys, ", ".join(map(str, first)))
        if len(headers) > 1:
            raise FeverError(
                f"{name} has `{keys[0]}` on several sheets "
                f"({', '.join(sheet.title for sheet in headers)}). Save one of them on its own."
            )
        ((sheet, header),) = headers.items()
        yield from _named(_sheet_cells(sheet), header, "row")
    except FeverError:
        raise
    except Exception as error:  # openpyxl lets its zip and XML libraries' errors through.
        raise FeverError(f"{name} is not a readable xlsx file ({error}). Save it again.") from error


def _fit(text: str, dialect: _Dialect, keys: Keys) -> tuple[int, int, Cells] | None:
    """How well a dialect reads the text: by the header's width, then by its faults."""
    rows: list[Cells] = []
    faults = 0
    try:
        for row in islice(_split(text, dialect, ""), _SAMPLE_ROWS):
            rows.append(row)  # noqa: PERF402 (the rows before a fault are kept)
    except _BrokenTableError:
        faults += 1
    header = _header(rows[:_HEADER_SEARCH_ROWS], keys)
    if header is None:
        return None
    faults += sum(len(cells) > len(header[1]) for _, cells in rows)
    # With one column, reading quotation marks as text would always win, by having no faults.
    if len(header[1]) == 1 and not dialect.is_quoted:
        return None
    return len(header[1]), -faults, header


def _split(text: str, dialect: _Dialect, name: str) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    reader = csv.reader(
        lines_of(text),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            if filled := _trimmed([_unescaped(cell.strip()) for cell in cells]):
                yield line, filled
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BrokenTableError(
            f"{name}, line {line}: the row cannot be split ({error}). Close its quotation marks, "
            f"double those inside a cell, and keep cells under {_MAX_CELL_CHARACTERS >> 20} MB."
        ) from error


def _unescaped(cell: str) -> str:
    """Take off the apostrophe that keeps a cell from being a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell


def _sheet_cells(sheet: Any) -> Iterator[Cells]:
    sheet.reset_dimensions()
    for number, row in enumerate(sheet.iter_rows(), 1):
        if filled := _trimmed([_shown(cell) for cell in row]):
            yield number, filled


def _shown(cell: Any) -> Any:
    """A cell as its author sees it: 7 with the format 000 is 007."""
    value = cell.value
    if isinstance(value, int) and len(cell.number_format) > 1 and set(cell.number_format) == {"0"}:
        return str(value).zfill(len(cell.number_format))
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return value if isinstance(value, int | float) else str("" if value is None else value).strip()


def _trimmed(cells: list[Any]) -> list[Any]:
    while cells and cells[-1] == "":
        cells.pop()
    return cells


def _header(rows: Iterable[Cells], keys: Keys) -> Cells | None:
    named = [row for row in rows if {*map(field_key, keys)} & {field_key(str(c)) for c in row[1]}]
    return max(named, key=lambda row: len(row[1]), default=None)


def _named(rows: Iterator[Cells], header: Cells, unit: str) -> Iterator[RawRow]:
    names: list[str] = []
    for position, cell in enumerate(header[1], 1):
        # A repeated name gains a space: the cell is kept, and a repeated `claim` is still noticed.
        name = str(cell) or f"column {position}"
        while name in names:
            name += " "
        names.append(name)
    for number, cells in rows:
        if number <= header[0] or cells == header[1]:
            continue
        if len(cells) > len(names):
            problem = (
                f"the row has {len(cells)} cells and the header {len(names)}. Name every column, "
                "and put quotation marks round text that holds the separator."
            )
            yield RawRow(f"{unit} {number}", {}, problem)
            continue
        padded = cells + [""] * (len(names) - len(cells))
        named = zip(names, padded, header[1], strict=True)
        fields = {name: cell for name, cell, title in named if title != "" or cell != ""}
        yield RawRow(f"{unit} {number}", fields, from_table=True)


def _no_header(name: str, keys: Keys, first_row: str) -> FeverError:
    fix = ", or pass --claim-column" if keys[0] == "claim" else ""
    return FeverError(
        f"{name} has no column named `{keys[0]}`; it begins {first_row[:80]!r}. "
        f"Add a header row with that name{fix}."
    )

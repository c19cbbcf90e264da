"""CSV and TSV: find the dialect that reads the text best."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.fields import FORMULA_STARTS, Keys, RawRow, field_key, lines_of
from fever_pipeline.formats.header import (
    Cells,
    find_header,
    named_rows,
    no_header,
    reads_like_names,
    trimmed,
)

_SAMPLE_ROWS = 500
_SEPARATOR_LINE = re.compile(r"sep=([,;|\t])[,;\t]*\r?\n")
_MAX_CELL_CHARACTERS = 4 << 20


class _Dialect(NamedTuple):
    delimiter: str
    is_quoted: bool = True


# Scripts write tab-separated text without quoting, so there a quotation mark may be just that.
_DIALECTS = [_Dialect(","), _Dialect(";"), _Dialect("\t"), _Dialect("\t", False), _Dialect("|")]


class _BrokenTableError(FeverError):
    pass


def delimited_rows(text: str, name: str, keys: Keys, is_table: bool) -> Iterator[RawRow] | None:
    """None if the text has no header and need not be a table."""
    fits = {dialect: fit for dialect in _DIALECTS if (fit := _fit(text, dialect, keys, is_table))}
    if fits:
        dialect = max(fits, key=lambda each: fits[each][:2])
        return named_rows(_split(text, dialect, name), fits[dialect][-1], "line")
    if is_table and text.strip():
        raise no_header(name, keys, next(filter(str.strip, lines_of(text))).strip())
    return None


def delimited_cells(text: str, name: str) -> Iterator[Cells]:
    """Any table, split by the dialect that gives the most rows of one width."""
    if separator := _SEPARATOR_LINE.match(text):  # Excel writes this line, and reads it.
        return _split("\n" + text[separator.end() :], _Dialect(separator[1]), name)

    def evenness(dialect: _Dialect) -> tuple[int, int]:
        try:
            rows = list(islice(_split(text, dialect, name), _SAMPLE_ROWS))
        except _BrokenTableError:
            return -1, 0
        widths = Counter(width for row in rows if (width := len(row.values) + row.spare) > 1)
        return max(((count, width) for width, count in widths.items()), default=(0, 0))

    return _split(text, max(_DIALECTS, key=evenness), name)


def _fit(text: str, dialect: _Dialect, keys: Keys, is_table: bool) -> tuple[int, int, Cells] | None:
    """How well a dialect reads the text: by the header's width, then by its faults."""
    rows: list[Cells] = []
    faults = 0
    try:
        for row in islice(_split(text, dialect, ""), _SAMPLE_ROWS):
            rows.append(row)  # noqa: PERF402 (the rows before a fault are kept)
    except _BrokenTableError:
        faults += 1
    header = find_header(rows, keys)
    if header is None:
        return None
    if not (is_table or _is_plainly_a_table(rows, header, dialect)):
        return None
    faults += sum(len(row.values) > len(header.values) for row in rows)
    # With one column, reading quotation marks as text would always win, by having no faults.
    if len(header.values) == 1 and not dialect.is_quoted:
        return None
    return len(header.values), -faults, header


def _is_plainly_a_table(rows: list[Cells], header: Cells, dialect: _Dialect) -> bool:
    """Text that need not be a table may be a claim a line, whatever its commas."""
    if not reads_like_names(header):
        return False
    if dialect.delimiter == "\t" and header.width > 1:
        return True
    widths = [len(row.values) for row in rows if row.number > header.number]
    is_even = header.width == 1 or 2 * widths.count(len(header.values)) > len(widths) > 0
    is_bare = all(len(str(name).split()) <= 2 for name in header.values)
    return header is rows[0] and (is_even or (is_bare and "id" in map(field_key, header.values)))


def _split(text: str, dialect: _Dialect, name: str) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), _MAX_CELL_CHARACTERS))
    reader = csv.reader(
        lines_of(text),
        delimiter=dialect.delimiter,
        quoting=csv.QUOTE_MINIMAL if dialect.is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line, follows_gap = 1, False
    try:
        for cells in reader:
            if filled := trimmed([_unescaped(cell.strip()) for cell in cells]):
                yield Cells(line, filled, follows_gap, len(cells) - len(filled))
            follows_gap = not filled
            line = reader.line_num + 1
    except csv.Error as error:
        raise _BrokenTableError(
            f"{name}, line {line}: the row cannot be split ({error}). Close its quotation marks, "
            f"double those inside a cell, and keep cells under {_MAX_CELL_CHARACTERS >> 20} MB."
        ) from error


def _unescaped(cell: str) -> str:
    """Take off the apostrophe that keeps a cell from being a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(FORMULA_STARTS) else cell

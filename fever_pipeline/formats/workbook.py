"""xlsx files, with each cell as its author sees it."""

import re
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, time
from io import BytesIO
from itertools import islice
from typing import Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.decoding import check_expansion
from fever_pipeline.formats.fields import Keys, RawRow, field_key
from fever_pipeline.formats.header import (
    HEADER_SEARCH_ROWS,
    Cells,
    find_header,
    named_rows,
    no_header,
    reads_like_names,
    trimmed,
)
from fever_pipeline.formats.number_formats import as_shown

_FIXED_DIGITS = re.compile(r"(0+)(?:\.(0+))?")
# A fault in another column changes no result, and goes to the output as it stands.
_NEEDED_COLUMNS = ("id", "label", "evidence", "sentences", "title", "answer", "context")


class Faulty(str):
    """An error value, or a formula that has no result."""


def workbook_rows(data: bytes, name: str, keys: Keys) -> Iterator[RawRow]:
    with _opened(data, name) as sheets:
        heads = {
            t: list(islice(_cells(*s, _as_field), HEADER_SEARCH_ROWS)) for t, s in sheets.items()
        }
        title, header = _the_table(heads, name, keys)
        yield from _rows(_cells(*sheets[title], _as_field), header, keys)


def shown_sheets(data: bytes, name: str) -> Iterator[tuple[str, Iterator[Cells]]]:
    """Each sheet that is not hidden, with its cells as the text that they show."""
    with _opened(data, name) as sheets:
        for title, (values, formulas) in sheets.items():
            if values.sheet_state == "visible":
                yield title, _cells(values, formulas, _as_text)


@contextmanager
def _opened(data: bytes, name: str) -> Iterator[dict[str, tuple[Any, Any]]]:
    """Each sheet's values, and its formulas."""
    import openpyxl

    try:
        check_expansion(data, name)
        with warnings.catch_warnings(action="ignore"):
            values, formulas = (
                openpyxl.load_workbook(BytesIO(data), read_only=True, data_only=computed)
                for computed in (True, False)
            )
        yield {sheet.title: (sheet, formulas[sheet.title]) for sheet in values}
    except FeverError:
        raise
    except Exception as error:  # openpyxl lets its zip and XML libraries' errors through.
        raise FeverError(f"{name} is not a readable xlsx file ({error}). Save it again.") from error


def _the_table(heads: dict[str, list[Cells]], name: str, keys: Keys) -> tuple[str, Cells]:
    headers = {title: found for title, rows in heads.items() if (found := find_header(rows, keys))}
    if not headers:
        first = next((row.values for rows in heads.values() for row in rows), [])
        raise no_header(name, keys, ", ".join(map(str, first)))
    # A sheet of notes may have a row that describes the column.
    headers = {t: header for t, header in headers.items() if reads_like_names(header)} or headers
    if len(headers) > 1:
        raise FeverError(
            f"{name} has `{keys[0]}` on several sheets ({', '.join(headers)}). Save one of them on "
            "its own."
        )
    return next(iter(headers.items()))


def _rows(rows: Iterator[Cells], header: Cells, keys: Keys) -> Iterator[RawRow]:
    """A note beside the table is kept with its row, and a row that has only a note is none."""
    wanted = set(map(field_key, keys))
    at = next(i for i, value in enumerate(header.values) if field_key(str(value)) in wanted)
    end = next(
        (i for i in range(at, len(header.values)) if header.values[i] == ""), len(header.values)
    )
    for row in rows:
        if not any(value != "" for value in row.values[:end]):
            continue
        wide = header._replace(values=header.values + [""] * (len(row.values) - len(header.values)))
        for raw in named_rows(iter([row]), wide, "row"):
            faults = [
                _fault(column, value)
                for column, value in raw.fields.items()
                if isinstance(value, Faulty) and field_key(column) in (*wanted, *_NEEDED_COLUMNS)
            ]
            yield raw._replace(problem=faults[0]) if faults else raw


def _fault(column: str, value: str) -> str:
    if value.startswith("="):
        return f"`{column}` is a formula that was never calculated. Save the file in Excel."
    return f"`{column}` is the error {value}. Mend that cell."


def _cells(values: Any, formulas: Any, read: Callable[[Any, Any], Any]) -> Iterator[Cells]:
    values.reset_dimensions()
    formulas.reset_dimensions()
    previous = 0
    for number, both in enumerate(zip(values.iter_rows(), formulas.iter_rows(), strict=True), 1):
        if filled := trimmed(list(map(read, *both))):
            yield Cells(number, filled, number > previous + 1)
            previous = number


def _as_text(cell: Any, source: Any) -> Any:
    is_text = cell.value is None or isinstance(cell.value, str)
    return _as_field(cell, source) if is_text else as_shown(cell.value, cell.number_format)


def _as_field(cell: Any, source: Any) -> Any:
    """7 with the format 000 is 007, and 1.1 with the format 0.00 is 1.10."""
    from openpyxl.utils.escape import unescape

    value = cell.value
    if cell.data_type == "e":
        return Faulty(value)
    # A formula whose result is empty text has the type `str`.
    if value is None and source.data_type == "f" and cell.data_type == "n":
        return Faulty(getattr(source.value, "text", source.value) or "=")
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if not isinstance(value, int | float):
        return re.sub(r"\r\n?", "\n", unescape(str("" if value is None else value))).strip()
    digits = _FIXED_DIGITS.fullmatch(cell.number_format)
    if not digits or digits[0] == "0" or isinstance(value, bool):
        return value
    return f"{value:0{len(digits[0])}.{len(digits[2] or '')}f}"

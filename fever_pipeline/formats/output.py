"""Writing rows as JSON Lines, a JSON array, CSV, TSV or xlsx, whole or not at all."""

import csv
import gzip
import io
import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import atomic_path, scratch_beside
from fever_pipeline.formats.decoding import STANDARD_STREAM
from fever_pipeline.formats.fields import FORMULA_STARTS, Row
from fever_pipeline.formats.output_fields import FIELDS, GOLD_FIELDS
from fever_pipeline.formats.parsers import sentences
from fever_pipeline.formats.rows import SUBMISSION_MEMBER
from fever_pipeline.formats.statement_table import statement_rows

_EXCEL_CELL_LENGTH = 32_767
_CUT = " [cut to fit Excel; the input has it whole]"
_SUBMISSION_FIELDS = ("id", "predicted_label", "predicted_evidence")


def write_rows(
    out: Path, rows: Iterable[Row], input_columns: Sequence[str], by_statement: bool = False
) -> None:
    """`by_statement` is for an audit, which as a table has a row for each statement."""
    if str(out) == STANDARD_STREAM:
        _write_json_lines(sys.stdout, rows)
        return
    name = out.name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix
    if out.exists() and not out.is_file():
        # A pipe or a device must be written to, not replaced.
        with out.open("w", encoding="utf-8") as stream:
            _write_json_lines(stream, rows)
        return
    table = (_statement_table if by_statement else _table)(rows, input_columns)
    with atomic_path(out) as partial, partial.open("wb") as file:
        if suffix == ".xlsx":
            _write_workbook(file, table, out, cuts_cells=by_statement)
        elif suffix == ".zip":
            _write_submission(file, rows)
        else:
            # Excel needs the byte-order mark to read UTF-8.
            encoding = "utf-8-sig" if suffix in (".csv", ".tsv") else "utf-8"
            binary: Any = (
                gzip.GzipFile("", "wb", fileobj=file, mtime=0) if name.endswith(".gz") else file
            )
            with io.TextIOWrapper(binary, encoding, "backslashreplace", newline="") as text:
                if suffix in (".csv", ".tsv"):
                    writer = csv.writer(text, delimiter="," if suffix == ".csv" else "\t")
                    writer.writerows(map(inert, cells) for cells in table)
                elif suffix == ".json":
                    _write_json_array(text, rows)
                else:
                    _write_json_lines(text, rows)


def _json(row: Row) -> str:
    return json.dumps({k: v for k, v in row.items() if k not in GOLD_FIELDS}, ensure_ascii=False)


def _write_json_lines(stream: IO[str], rows: Iterable[Row]) -> None:
    for row in rows:
        stream.write(_json(row) + "\n")


def _write_json_array(stream: IO[str], rows: Iterable[Row]) -> None:
    stream.write("[")
    for position, row in enumerate(rows):
        stream.write(("," if position else "") + "\n" + _json(row))
    stream.write("\n]\n")


def _write_submission(file: IO[bytes], rows: Iterable[Row]) -> None:
    import zipfile

    with (
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive,
        archive.open(SUBMISSION_MEMBER, "w") as member,
    ):
        for row in rows:
            if not all(field in row for field in _SUBMISSION_FIELDS):
                raise FeverError(
                    "A .zip is a FEVER submission, and needs labels and evidence. Use `fever run`."
                )
            member.write(
                json.dumps({field: row[field] for field in _SUBMISSION_FIELDS}).encode() + b"\n"
            )


def _table(rows: Iterable[Row], input_columns: Sequence[str]) -> Iterator[list[Any]]:
    """A header, then cells: the user's columns, the verdict in words, and the rest as JSON."""
    ours = ("id", "claim", *FIELDS)
    columns: list[str] = []
    for row in map(_with_summary, rows):
        if not columns:
            theirs = [name for name in input_columns if name not in ours]
            columns = [
                *(name for name in ours[:2] if name in row),
                *theirs,
                *(name for name in ours[2:] if name in row),
            ]
            yield [f"input_{name}" if name in GOLD_FIELDS else name for name in columns]
        yield [_cell(row.get(name)) for name in columns]


def _statement_table(rows: Iterable[Row], input_columns: Sequence[str]) -> Iterator[list[Any]]:
    blank = dict.fromkeys(name for name in ("id", *input_columns) if name != "statements")
    columns: list[str] = []
    for row in (each for answer in rows for each in statement_rows(blank | answer)):
        if not columns:
            columns = list(row)
            yield [f"input_{name}" if name in GOLD_FIELDS else name for name in columns]
        yield [_cell(row.get(name)) for name in columns]


def _cell(value: Any) -> Any:
    return (
        json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | tuple) else value
    )


def _with_summary(row: Row) -> Row:
    summary: Row = {}
    if "probabilities" in row:
        summary["predicted_confidence"] = row["probabilities"][row["predicted_label"]]
        # Few rows have it, and the first row decides the columns.
        summary["misquoted"] = row.get("misquoted")
    if "sentences" in row and "predicted_evidence" in row:
        summary["predicted_evidence_text"] = "\n".join(
            each.titled_text for each in sentences(row["sentences"])
        )
    return row | summary


def inert(cell: Any) -> Any:
    """A CSV cell that no spreadsheet takes for a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _write_workbook(
    file: IO[bytes], table: Iterator[list[Any]], out: Path, cuts_cells: bool
) -> None:
    """`cuts_cells` is for an audit, whose long cells only repeat the contexts of its input."""
    import xlsxwriter

    with scratch_beside(out) as scratch:
        # Zipped in memory, since a zip that meets a full disk cannot even be closed quietly.
        packed = io.BytesIO()
        book = xlsxwriter.Workbook(packed, {"constant_memory": True, "tmpdir": scratch})
        sheet = book.add_worksheet("verdicts")
        sheet.freeze_panes(1, 0)
        sheet.set_column(1, 1, 60)
        for number, cells in enumerate(table):
            for column, cell in enumerate(cells):
                write = sheet.write_string if isinstance(cell, str) else sheet.write
                # Excel counts UTF-16 units, of which an emoji has two.
                is_long = len(str(cell).encode("utf-16-le", "replace")) // 2 > _EXCEL_CELL_LENGTH
                if is_long and cuts_cells:
                    cell = f"{cell[: _EXCEL_CELL_LENGTH // 2 - len(_CUT)]}{_CUT}"
                if (is_long and not cuts_cells) or write(number, column, cell) < 0:
                    raise FeverError(
                        f"Row {number + 1}, column {column + 1} does not fit Excel, which holds "
                        f"{_EXCEL_CELL_LENGTH:,} characters a cell. Write .csv or .jsonl instead."
                    )
        try:
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from error
    file.write(packed.getbuffer())

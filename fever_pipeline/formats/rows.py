"""The one reader: any supported file as numbered rows of named fields."""

import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.decoding import check_expansion, decode, file_name, read_bytes
from fever_pipeline.formats.fields import Keys, RawRow, RowError, lines_of
from fever_pipeline.formats.tables import delimited_rows
from fever_pipeline.formats.workbook import workbook_rows

MAX_LINE_CHARACTERS = 4 << 20
MAX_ARRAY_CHARACTERS = 128 << 20
MAX_NESTING = 32
SUBMISSION_MEMBER = "predictions.jsonl"
_ZIP_MAGIC = b"PK\x03\x04"
_PARQUET_MAGIC = b"PAR1"
_JSON_ARRAY = re.compile(r'\s*\[\s*[{"\[\]]')
_JSON_OBJECT = re.compile(r'\s*\{\s*["}]')
_SPREAD_OBJECT = re.compile(r"\s*\{\s*\n")


def read_rows(path: Path, keys: Keys, *, allow_plain_lines: bool = True) -> Iterator[RawRow]:
    """The first of `keys` also names the field of a row that is only text."""
    key_column = keys[0]
    name = file_name(path)
    suffix = Path(path.name.lower().removesuffix(".gz").removesuffix(".xz")).suffix
    data = read_bytes(path)
    if suffix in (".xls", ".ods", ".numbers"):
        raise FeverError(f"{name} is in a format that fever does not read. Save it as xlsx or CSV.")
    if data.startswith(_PARQUET_MAGIC):
        return _parquet_rows(data, name)
    if data.startswith(_ZIP_MAGIC):
        if (submitted := _submission(data, name)) is None:
            return workbook_rows(data, name, keys)
        data = submitted
    text = decode(data, name)
    if _JSON_ARRAY.match(text) or _SPREAD_OBJECT.match(text):
        return _json_document(text, name, key_column)
    if suffix in (".jsonl", ".ndjson", ".json") or _JSON_OBJECT.match(text):
        return _json_lines(text, key_column)
    is_table = suffix in (".csv", ".tsv") or not allow_plain_lines
    return delimited_rows(text, name, keys, is_table) or _plain_lines(text, key_column)


def _submission(data: bytes, name: str) -> bytes | None:
    """The predictions in a FEVER submission, if this zip is one."""
    with (
        suppress(zipfile.BadZipFile, zlib.error, KeyError),
        zipfile.ZipFile(BytesIO(data)) as archive,
    ):
        member = archive.getinfo(SUBMISSION_MEMBER)
        check_expansion(data, name)
        return archive.read(member)
    return None


def _parquet_rows(data: bytes, name: str) -> Iterator[RawRow]:
    import pyarrow
    import pyarrow.parquet

    try:
        batches = pyarrow.parquet.ParquetFile(pyarrow.BufferReader(data)).iter_batches(256)
        for number, row in enumerate((row for each in batches for row in each.to_pylist()), 1):
            # Through JSON, so that dates and NaN come out as they would from any other file.
            yield RawRow(f"row {number}", _parse_json(json.dumps(row, default=str)))
    except (pyarrow.ArrowException, OSError, RowError) as error:
        raise FeverError(
            f"{name} is not a readable parquet file ({error}). Save it again."
        ) from error


def _plain_lines(text: str, key_column: str) -> Iterator[RawRow]:
    for number, line in enumerate(lines_of(text), 1):
        if line.strip():
            yield RawRow(f"line {number}", {key_column: line.strip()})


def _json_lines(text: str, key_column: str) -> Iterator[RawRow]:
    for number, line in enumerate(lines_of(text), 1):
        # Files joined with `cat` keep each one's byte-order mark.
        if line := line.lstrip("\ufeff").strip():
            try:
                if len(line) > MAX_LINE_CHARACTERS:
                    raise RowError(
                        f"the line is over {MAX_LINE_CHARACTERS >> 20} MB. Put one row on each "
                        "line."
                    )
                yield _as_row(f"line {number}", _parse_json(line), key_column)
            except json.JSONDecodeError as error:
                problem = (
                    f"this is not valid JSON ({error.msg}, column {error.colno}). Write one object "
                    f'a line, such as {{"id": 1, "{key_column}": "..."}}.'
                )
                yield RawRow(f"line {number}", {}, problem)
            except RowError as error:
                yield RawRow(f"line {number}", {}, str(error))


def _json_document(text: str, name: str, key_column: str) -> Iterator[RawRow]:
    if len(text) > MAX_ARRAY_CHARACTERS:
        raise FeverError(
            f"{name} is a JSON array of over {MAX_ARRAY_CHARACTERS >> 20} MB. Save it as JSON "
            "Lines."
        )
    try:
        document = _parse_json(text)
    except json.JSONDecodeError as error:
        raise FeverError(
            f"{name}, line {error.lineno}: this is not valid JSON ({error.msg}). Write one array "
            "of objects, or one object a line."
        ) from error
    except RowError as error:
        raise FeverError(f"{name}: {error}") from error
    for number, item in enumerate(document if isinstance(document, list) else [document], 1):
        yield _as_row(f"item {number}", item, key_column)


def _as_row(place: str, value: Any, key_column: str) -> RawRow:
    if isinstance(value, str):
        return RawRow(place, {key_column: value})
    if isinstance(value, dict):
        return RawRow(place, value)
    return RawRow(
        place, {}, f'this is not a JSON object. Write {{"id": 1, "{key_column}": "..."}}.'
    )


def _parse_json(text: str) -> Any:
    too_deep = RowError(f"the JSON is nested over {MAX_NESTING} deep. Flatten it.")
    try:
        # pandas writes NaN for an empty cell.
        value = json.loads(text, parse_constant=lambda _: None)
    except RecursionError:
        raise too_deep from None
    except json.JSONDecodeError:
        raise
    except ValueError as error:
        raise RowError("a number has thousands of digits. Put it in quotes.") from error
    level = [value]
    for _ in range(MAX_NESTING + 1):
        nested = [
            each.values() if isinstance(each, dict) else each
            for each in level
            if isinstance(each, dict | list)
        ]
        if not nested:
            return value
        level = [item for items in nested for item in items]
    raise too_deep

"""A file of claims or of a stage's output, checked whole before any of it is used."""

import json
import logging
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any, Generic, TypeVar, cast

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.decoding import file_name
from fever_pipeline.formats.fields import Keys, RawRow, Row, RowError, field_key
from fever_pipeline.formats.output_fields import FIELDS, GOLD_FIELDS
from fever_pipeline.formats.rows import read_rows

ROW_FORMAT = 1
_STRUCTURED_FIELDS = ("evidence", *(name for name, field in FIELDS.items() if field.is_structured))
_KNOWN_FIELDS = {*FIELDS, *GOLD_FIELDS}
# Longer numbers lose digits in spreadsheets and in JavaScript.
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_log = logging.getLogger(__name__)

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class ReadOptions:
    claim_column: str = "claim"
    id_column: str = "id"
    skip_invalid: bool = False


class ClaimFile(Generic[Parsed]):
    """Iterates over (row, what `parse` makes of it). Checked rows wait on disk, not in memory.

    In a row, the fields that fever knows have their standard names, and every row has an id.
    `header` has the names that mark a table's header, where that is not the claim's column.
    With `keeps_broken`, a bad row stops nothing: it comes with its `RowError`.
    """

    def __init__(
        self,
        path: Path,
        parse: Callable[[Row], Parsed],
        options: ReadOptions,
        header: Keys | None = None,
        keeps_broken: bool = False,
    ) -> None:
        self.name = file_name(path)
        self.columns: dict[str, None] = {}
        self._parse = parse
        self._options = options
        self._ids: set[str] = set()
        self._count = self._rows_read = 0
        self._spool = tempfile.TemporaryFile("w+", encoding="ascii")  # noqa: SIM115 (lives with self)
        broken: list[str] = []
        for raw in read_rows(path, header or (options.claim_column,), allow_plain_lines=not header):
            self._rows_read += 1
            try:
                self._add(raw)
            except RowError as error:
                message = f"{self.name}, {raw.place}: {error}"
                if options.skip_invalid:
                    _log.warning("Left out %s", message)
                elif keeps_broken:
                    broken.append(message)
                    self._add_broken(raw, message)
                else:
                    raise FeverError(message) from error
        if broken and len(broken) == self._count:
            raise FeverError(broken[0])
        if not self._count:
            raise FeverError(f"{self.name} has no usable rows. Check that it is the right file.")

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[tuple[Row, Parsed]]:
        self._spool.seek(0)
        spare_ids = (n for n in count(self._rows_read + 1) if str(n) not in self._ids)
        for line in self._spool:
            position, row, problem = json.loads(line)
            if row["id"] is None:
                row["id"] = next(spare_ids) if str(position) in self._ids else position
            yield row, cast(Parsed, RowError(problem)) if problem else self._parse(row)

    def __del__(self) -> None:
        with suppress(OSError):  # On a full disk, closing fails again as the last write did.
            self._spool.close()

    def _add(self, raw: RawRow) -> None:
        if raw.problem:
            raise RowError(raw.problem)
        row = self._standard_names(raw.fields)
        # Rows without this field are format 1. Only a later format will have to write it.
        if str(row.get("fever_format", ROW_FORMAT)) != str(ROW_FORMAT):
            raise RowError(f"the row has format {row['fever_format']}. Upgrade fever-pipeline.")
        if self._options.id_column != "id" and "id" not in row:
            raise RowError(f"there is no `{self._options.id_column}` field. Check --id-column.")
        row["id"] = _parse_id(row.get("id"), raw.from_table)
        if raw.from_table:
            row |= {name: parse_cell(row[name]) for name in _STRUCTURED_FIELDS if name in row}
        self._parse(row)
        if row["id"] is not None and str(row["id"]) in self._ids:
            raise RowError(f"the id {row['id']!r} is a duplicate. Give each row an id of its own.")
        self._keep(row, "")

    def _add_broken(self, raw: RawRow, problem: str) -> None:
        """It keeps what can be made out of its fields and its id."""
        row: Row = {}
        with suppress(RowError):
            row = self._standard_names(raw.fields)
            row["id"] = _parse_id(row.pop("id", None), raw.from_table)
        is_free = row.get("id") is not None and str(row["id"]) not in self._ids
        self._keep(row | {"id": row["id"] if is_free else None}, problem)

    def _keep(self, row: Row, problem: str) -> None:
        if row["id"] is not None:
            self._ids.add(str(row["id"]))
        self.columns |= dict.fromkeys(row)
        self._spool.write(json.dumps([self._rows_read, row, problem]) + "\n")
        self._count += 1

    def _standard_names(self, fields: Row) -> Row:
        chosen = {
            field_key(self._options.id_column): "id",
            field_key(self._options.claim_column): "claim",
        }
        row: Row = {}
        for typed, value in fields.items():
            key = field_key(typed)
            if key in chosen or key in _KNOWN_FIELDS:
                name = chosen.get(key, key)
            else:
                name = f"input_{key}" if key in ("id", "claim") else typed
            if name in row:
                raise RowError(f"two fields are named `{typed.strip()}`. Rename one.")
            row[name] = value
        return row


def _parse_id(value: Any, from_table: bool) -> int | str | None:
    if value is None or value == "":
        return None
    if isinstance(value, float):
        return int(value) if value.is_integer() else str(value)
    if isinstance(value, bool) or not isinstance(value, int | str):
        raise RowError("the id is neither a number nor text. Make it one.")
    return int(value) if from_table and _PLAIN_INTEGER.fullmatch(str(value)) else value


def parse_cell(cell: Any) -> Any:
    """Lists and objects stand in a table as JSON. Any other cell stays the text that it is."""
    try:
        return json.loads(cell) if isinstance(cell, str) and cell.startswith(("[", "{")) else cell
    except (ValueError, RecursionError):
        return cell

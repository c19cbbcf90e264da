"""Finding a table's header by where it stands, and naming each row's cells by it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.fields import Keys, RawRow, field_key

HEADER_SEARCH_ROWS = 30
_NAME_WORDS = 4


class Cells(NamedTuple):
    """A row's first line, its cells, whether a blank row comes before it, and how many
    empty cells were trimmed from its end."""

    number: int
    values: list[Any]
    follows_gap: bool = False
    spare: int = 0

    @property
    def width(self) -> int:
        return sum(value != "" for value in self.values)


def trimmed(cells: list[Any]) -> list[Any]:
    while cells and cells[-1] == "":
        cells.pop()
    return cells


def find_header(rows: Sequence[Cells], keys: Keys) -> Cells | None:
    """The row that opens the table, if it names one of `keys`. Titles and notes may stand above
    it: rows that are narrower, or that a blank row sets apart."""
    wanted = set(map(field_key, keys))
    found = None
    above: list[Cells] = []
    for row in rows[:HEADER_SEARCH_ROWS]:
        is_data = any(str(value).isdecimal() for value in row.values) or not reads_like_names(row)
        above = [] if row.follows_gap and not is_data else above
        opens = all(each.width < max(row.width, 2) or _is_remark(each) for each in above)
        # A lone "Claim" may be a title, so a wider header just after it goes first.
        if opens and wanted & {field_key(str(value)) for value in row.values}:
            if row.width > 1:
                return row if found is None or len(above) <= 1 else found
            found = found or row
        above.append(row)
    return found


def reads_like_names(header: Cells) -> bool:
    names = [str(value) for value in header.values]
    return all(len(name.split()) <= _NAME_WORDS and not name.endswith((".", "!")) for name in names)


def named_rows(rows: Iterator[Cells], header: Cells, unit: str) -> Iterator[RawRow]:
    header = header._replace(values=header.values + [""] * header.spare)
    names: list[str] = []
    for position, cell in enumerate(header.values, 1):
        # A repeated name gains a space: the cell is kept, and a repeated `claim` is still noticed.
        name = str(cell) or f"column {position}"
        while name in names:
            name += " "
        names.append(name)
    for number, cells, _, _ in rows:
        if number <= header.number or trimmed(cells[:]) == trimmed(header.values[:]):
            continue
        if len(cells) > len(names):
            problem = (
                f"the row has {len(cells)} cells and the header {len(names)}. Name every column, "
                "and put quotation marks round text that holds the separator."
            )
            yield RawRow(f"{unit} {number}", {}, problem)
            continue
        padded = cells + [""] * (len(names) - len(cells))
        named = zip(names, padded, header.values, strict=True)
        fields = {name: cell for name, cell, title in named if title != "" or cell != ""}
        yield RawRow(f"{unit} {number}", fields, from_table=True)


def _is_remark(row: Cells) -> bool:
    first = next(str(value) for value in row.values if value != "")
    return first.startswith("#") or first.endswith(":")


class NoHeaderError(FeverError):
    pass


def no_header(name: str, keys: Keys, first_row: str) -> FeverError:
    fix = ", or pass --claim-column" if keys[0] == "claim" else ""
    return NoHeaderError(
        f"{name} has no column named `{keys[0]}`; it begins {first_row[:80]!r}. "
        f"Add a header row with that name{fix}."
    )

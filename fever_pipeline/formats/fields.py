"""What all formats share: a row as it was read, and how its fields are named and spelt."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from fever_pipeline.core.records import Label
from fever_pipeline.text.normal_forms import nfc

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_SEPARATORS = re.compile(r"[\s_\-\ufeff\u200b]+")
_LABEL_SPELLINGS = {
    spelling: label
    for label, spellings in {
        Label.SUPPORTS: "supports supported support",
        Label.REFUTES: "refutes refuted refute",
        Label.NOT_ENOUGH_INFO: "not_enough_info not_enough_information notenoughinfo nei",
    }.items()
    for spelling in spellings.split()
}
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


Row = dict[str, Any]
Keys = tuple[str, ...]
"""Column names, any of which marks a table's header. The first is the usual one."""


class RowError(Exception):
    """What is wrong with one row, and the fix. The reader adds the file and the line."""


class RawRow(NamedTuple):
    """`from_table` rows hold only text, so their lists and ids are yet to be parsed."""

    place: str
    fields: dict[str, Any]
    problem: str | None = None
    from_table: bool = False


def lines_of(text: str) -> Iterator[str]:
    """Lines with their endings, lazily. `splitlines` would also split at U+2028 inside a claim."""
    return (match[0] for match in _LINE.finditer(text))


def field_key(name: str) -> str:
    """' Predicted Label' and 'predicted_label' name one field."""
    return _SEPARATORS.sub("_", nfc(name).casefold()).strip("_")


def by_field_key(fields: Mapping[str, Any]) -> dict[str, Any]:
    return {field_key(name): value for name, value in fields.items()}


def parse_label(value: object, field: str) -> Label:
    if label := _LABEL_SPELLINGS.get(field_key(str(value))):
        return label
    raise RowError(f"`{field}` is {str(value)[:40]!r}. Use SUPPORTS, REFUTES or NOT ENOUGH INFO.")

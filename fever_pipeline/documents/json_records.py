"""JSON, such as a tool's result, read record by record.

An object is a row of its plain values, with nested keys as a path. A record inside another stands
under that one's name, so a figure is never read without what it belongs to.
"""

import ast
import json
import re
from collections.abc import Iterator
from typing import Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.documents.blocks import Block, Document, Kind
from fever_pipeline.formats.decoding import decode
from fever_pipeline.formats.rows import MAX_NESTING
from fever_pipeline.text.normal_forms import keys_apart

_NAME_KEY = re.compile(r"(?i)(?:^|[_ ]|(?<=[a-z]))(?:name|title|label)$")
_NAME_LENGTHS = range(1, 80)
_LONGEST_LITERAL = 1 << 20


def json_values(text: str) -> list[Any] | None:
    """The objects or arrays that a text holds, as JSON, JSON Lines or Python's `str` writes them.
    None if it is anything else. Numbers keep the digits that they were written with."""
    text = text.strip().lstrip("\ufeff")
    if not (text.startswith(("{", "[")) and text.endswith(("}", "]"))):
        return None
    for parse in (_document, _lines, _literal):
        try:
            values = parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
        is_data = "{" in text or '"' in text  # "[1]" is a citation.
        return values if is_data and all(isinstance(v, dict | list) for v in values) else None
    return None


def _document(text: str) -> list[Any]:
    return [json.loads(text, parse_float=str, parse_int=str)]


def _lines(text: str) -> list[Any]:
    lines = (line.strip("\ufeff, \t") for line in re.split(r"[\r\n]", text))
    return [_document(line)[0] for line in lines if line]


def _literal(text: str) -> list[Any]:
    return [ast.literal_eval(text[:_LONGEST_LITERAL])]


def read_json(data: bytes, name: str) -> Document:
    text = decode(data, name)
    if (values := json_values(text)) is None:
        raise FeverError(
            "it is not JSON with objects or arrays in it. Mend it, or save it as text."
        )
    lines = [number for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    places = lines if len(lines) == len(values) > 1 else [0] * len(values)
    return Document(
        block._replace(line=line)
        for value, line in zip(values, places, strict=True)
        for block in record_blocks([value])
    )


def record_blocks(values: list[Any]) -> Iterator[Block]:
    """A row's `text` is its keys and values as they stand in the JSON, for finding it there."""
    for value in values:
        yield from _blocks(value, (), 0)


def _blocks(value: Any, path: tuple[str, ...], depth: int) -> Iterator[Block]:
    if depth > MAX_NESTING or not isinstance(value, dict | list) or _is_plain(value):
        if (words := _plain(value)) and path:
            yield _row([(path[-1], words)], path[:-1], words)
        elif isinstance(value, list):
            yield from (Block(Kind.PARAGRAPH, _plain(each)) for each in value)
        elif words:
            yield Block(Kind.PARAGRAPH, words)
    elif isinstance(value, list):
        for item in value:
            yield from _blocks(item, path, depth + 1)
    elif table := _table(value):
        yield from _blocks(table, path, depth + 1)
    else:
        yield from _of_record(value, path, depth)


def _of_record(record: dict[Any, Any], path: tuple[str, ...], depth: int) -> Iterator[Block]:
    """In the order written. If something nested parts its values, each run repeats its name."""
    plain = {key: _plain(value) for key, value in record.items() if _is_plain(value)}
    key = next((k for k, words in plain.items() if words and _NAME_KEY.search(str(k))), None)
    key = next((k for k, words in plain.items() if words), None) if key is None else key
    name = [(_in_words(key), plain[key])] if len(plain.get(key) or "") in _NAME_LENGTHS else []
    inner = (*path, *(f"{column}: {words}" for column, words in name))
    run: list[Any] = []
    fields: list[tuple[Any, Any]] = [*record.items(), (None, {})]
    for field, value in fields:
        if field in plain and field is not None:
            run += [field] if plain[field] else []
            continue
        if run:
            cells = [(_in_words(each), plain[each]) for each in run]
            written = " ".join(f"{each}: {_as_written(record[each])}" for each in run)
            yield _row(list(dict.fromkeys([*name, *cells])), path, written)
        run = []
        if field is not None:
            yield from _blocks(value, (*inner, _in_words(field)), depth + 1)


def _table(record: dict[Any, Any]) -> list[dict[Any, Any]] | None:
    """A query's result is often its `columns` and then its rows, as arrays."""
    columns = record.get("columns")
    rows = record.get("rows", record.get("data"))
    if not (isinstance(columns, list) and isinstance(rows, list) and _is_plain(columns)):
        return None
    if not all(isinstance(row, list) and len(row) == len(columns) for row in rows):
        return None
    others = {key: value for key, value in record.items() if value not in (columns, rows)}
    return [others, *(dict(zip(columns, row, strict=True)) for row in rows)]


def _row(cells: list[tuple[str, str]], path: tuple[str, ...], written: str) -> Block:
    return Block(Kind.ROW, written, cells=cells, caption=" > ".join(path))


def _is_plain(value: Any) -> bool:
    if isinstance(value, list):
        return not any(isinstance(each, dict | list) for each in value)
    return not isinstance(value, dict)


def _plain(value: Any) -> str:
    """Null says nothing, and so is left out."""
    if isinstance(value, list) and _is_plain(value):
        return ", ".join(filter(None, map(_plain, value)))
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value).strip()


def _as_written(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else _plain(value)


def _in_words(key: Any) -> str:
    return keys_apart(str(key)).strip()

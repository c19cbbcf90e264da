"""The items of a context, in the many shapes that programs have them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from fever_pipeline.core.batching import as_list
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Context

_TEXT_FIELDS = ("text", "page_content")


class Passage(NamedTuple):
    text: str
    title: str = ""
    id: str = ""
    source: str = ""


def context_items(context: Context) -> list[Passage | Path]:
    is_lone = hasattr(context, "page_content")
    return list(map(_item, [context] if is_lone else as_list(context, Mapping, Path, Passage)))


def _item(item: Any) -> Passage | Path:
    """A record that is no passage is read as its JSON, into which offsets then point."""
    if isinstance(item, Passage | Path):
        return item
    if isinstance(item, str):
        return Passage(item)
    fields = vars(item) if hasattr(item, "page_content") else item  # LangChain's documents.
    if not isinstance(fields, Mapping | list | tuple):
        raise FeverError(
            'A context is a string, or a list of strings, of {"title", "text"} or of other '
            f"records. Change {str(item)[:60]!r}."
        )
    if isinstance(fields, Mapping):
        text = next((fields[n] for n in _TEXT_FIELDS if isinstance(fields.get(n), str)), None)
        if text is not None:
            return _passage(text, fields)
    return Passage(json.dumps(fields, ensure_ascii=False, default=_plain))


def _passage(text: str, fields: Mapping[str, Any]) -> Passage:
    metadata = fields.get("metadata")
    known = [fields, metadata if isinstance(metadata, Mapping) else {}]

    def first(*names: str) -> str:
        found = (each[name] for name in names for each in known if each.get(name) not in (None, ""))
        return str(next(found, ""))

    return Passage(text, first("title"), first("id", "doc_id"), first("source", "url"))


def _plain(value: object) -> object:
    return dict(value) if isinstance(value, Mapping) else str(value)

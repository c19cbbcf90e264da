"""Files with a page in each row: Wikipedia's dumps, BEIR corpora, and titles with texts."""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.pages import Origin, Page, page_id
from fever_pipeline.corpus.passages import passages
from fever_pipeline.corpus.wikipedia import cirrus_page, fever_page
from fever_pipeline.documents.blocks import Document
from fever_pipeline.documents.json_records import record_blocks
from fever_pipeline.documents.plain_text import text_blocks
from fever_pipeline.formats.fields import RawRow, RowError, by_field_key
from fever_pipeline.formats.rows import MAX_LINE_CHARACTERS

# Cirrus records carry an article's whole source beside its text.
_MAX_RECORD_CHARACTERS = 8 * MAX_LINE_CHARACTERS


def streamed_rows(stream: Any) -> Iterator[RawRow]:
    """JSON Lines from a text stream, for dumps that are too large to read whole."""
    for number, line in enumerate(iter(lambda: stream.readline(_MAX_RECORD_CHARACTERS), ""), 1):
        if line.strip():
            try:
                fields = json.loads(line)
            except (ValueError, RecursionError):
                fields = None
            if isinstance(fields, dict):
                yield RawRow(f"line {number}", fields)
            else:
                limit = _MAX_RECORD_CHARACTERS >> 20
                yield RawRow(
                    f"line {number}",
                    {},
                    f"this is not a JSON object under {limit} MB. Write one page a line.",
                )


def is_page(fields: Mapping[str, Any]) -> bool:
    """Whether a row is a page with a text, or of one of Wikipedia's dumps."""
    is_of_a_dump = {"id", "lines"} <= fields.keys() or fields.keys() == {"index"}
    return is_of_a_dump or "text" in by_field_key(fields)


def record_pages(rows: Iterable[RawRow], name: str, source: str) -> Iterator[Page]:
    repeats: dict[str, int] = {}
    for row in rows:
        try:
            if row.problem:
                raise RowError(row.problem)
            yield from _pages(row.fields, name, source, row.place, repeats)
        except RowError as error:
            raise FeverError(f"{name}, {row.place}: {error}") from error
        except (TypeError, KeyError, AttributeError, UnicodeError) as error:
            raise FeverError(
                f"{name}, {row.place}: a field is not text ({error}). Mend the row."
            ) from error


def _pages(
    fields: Mapping[str, Any], name: str, source: str, place: str, repeats: dict[str, int]
) -> Iterable[Page]:
    if "lines" in fields and "id" in fields:
        return filter(None, [fever_page(fields)])
    if "namespace" in fields and "title" in fields:
        return filter(None, [cirrus_page(fields)])
    if fields.keys() == {"index"}:  # The line that comes before each Cirrus record.
        return ()
    named = by_field_key(fields)
    if "text" not in named:
        document = Document(list(record_blocks([fields])))
        pages = passages(f"{name}:{place.split()[-1]}", source, document)
        return [replace(page, place=place, origin=Origin.RECORD) for page in pages]
    title, text = str(named.get("title") or ""), named["text"] or ""
    identifier = "" if named.get("id") is None else str(named["id"])
    if not identifier and title:
        # Rows that share a title are parts of one document, not duplicates.
        repeats[title] = repeats.get(title, 0) + 1
        identifier = page_id(title) + (f"~{repeats[title]}" if repeats[title] > 1 else "")
    blocks = [
        block._replace(line=0)
        for part in (text if isinstance(text, list) else [str(text)])
        for block in text_blocks(part)
    ]
    pages = passages(identifier or f"{name}:{place.split()[-1]}", source, Document(blocks, title))
    return [replace(page, place=place, origin=Origin.RECORD) for page in pages]

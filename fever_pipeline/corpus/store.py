"""The SQLite table that holds an index's pages."""

import hashlib
import json
import re
import sqlite3
from functools import lru_cache
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.pages import FEVER_DUMP_DATE, Line, Origin, Page, wikipedia_url
from fever_pipeline.corpus.treebank import restore
from fever_pipeline.text.normal_forms import nfc

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode
_value_at = json.JSONDecoder().raw_decode
_REMEMBERED_PAGES = 1024


class PageWriter:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        # No journal: an unfinished store is thrown away whole, never repaired.
        self._db.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA cache_size=-400000;"
            "CREATE TABLE pages (number INTEGER PRIMARY KEY, key TEXT UNIQUE, page TEXT);"
        )
        self.content_hash = hashlib.sha256()

    def add(self, page: Page, asked_id: str = "") -> int | None:
        """Store a page and return its number, or None if its id is taken. `asked_id` is the id
        that its file gave it, if it had to take another."""
        is_article = page.origin is Origin.ARTICLE
        lines = [line[:3] for line in page.lines] if is_article else page.lines
        fields = [page.id, page.title, lines, page.source, page.place, page.tokenised]
        has_more = page.aliases or not is_article
        body = _encode(fields + ([page.origin, page.aliases, asked_id] if has_more else []))
        cursor = self._db.execute(
            "INSERT OR IGNORE INTO pages (key, page) VALUES (?, ?)", (nfc(page.id), body)
        )
        if not cursor.rowcount:
            return None
        self.content_hash.update(body.encode())
        return cursor.lastrowid

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()


class PageStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        # SQLite refuses a host in a URI, so that of a Windows share moves into the path.
        uri = re.sub("^file://(?!/)", "file:////", path.resolve().as_uri()) + "?immutable=1"
        self._db = sqlite3.connect(uri, uri=True, check_same_thread=False)
        # The selector reads the pages that the retriever has just read.
        self._decode = lru_cache(_REMEMBERED_PAGES)(_decoded)

    def get(self, identifier: str) -> Page | None:
        row = self._select("SELECT page FROM pages WHERE key = ?", nfc(identifier))
        return self._decode(row[0]) if row else None

    def page(self, number: int) -> Page:
        return self._decode(self._select("SELECT page FROM pages WHERE number = ?", number)[0])

    def number(self, identifier: str) -> int:
        return int(self._select("SELECT number FROM pages WHERE key = ?", nfc(identifier))[0])

    def as_read(self, number: int) -> Page:
        """A page as its reader gave it, to be stored again."""
        return _stored(self._select("SELECT page FROM pages WHERE number = ?", number)[0], True)

    def id_and_title(self, number: int) -> tuple[str, str]:
        """They open the stored list, whose rest is not worth parsing."""
        body = self._select("SELECT page FROM pages WHERE number = ?", number)[0]
        identifier, end = _value_at(body, 1)
        return identifier, _value_at(body, end + 1)[0]

    def _select(self, query: str, value: str | int) -> tuple[str, ...]:
        try:
            return tuple(self._db.execute(query, (value,)).fetchone() or ())
        except sqlite3.Error as error:
            raise FeverError(
                f"{self._path} is damaged ({error}). Run `fever index` again."
            ) from error


def _stored(body: str, with_asked_id: bool = False) -> Page:
    identifier, title, rows, source, place, tokenised, *more = json.loads(body)
    origin, aliases, asked_id = more or (Origin.ARTICLE, (), "")
    identifier = asked_id if with_asked_id and asked_id else identifier
    lines = [Line(*row) for row in rows]
    return Page(identifier, title, lines, aliases, source, place, tokenised, Origin(origin))


def _decoded(body: str) -> Page:
    page = _stored(body)
    if not page.tokenised:
        return page
    # Spelling is restored on reading: few of the dump's 25M sentences are ever read.
    lines = [Line(line.number, restore(line.text), line.links) for line in page.lines]
    return Page(page.id, page.title, lines, source=wikipedia_url(page.title), place=FEVER_DUMP_DATE)

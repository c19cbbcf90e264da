"""The SQLite table that holds an index's pages."""

import hashlib
import json
import sqlite3
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.pages import Line, Page, wikipedia_url
from fever_pipeline.corpus.treebank import restore
from fever_pipeline.text.normal_forms import nfc

_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


class PageWriter:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)
        # No journal: an unfinished store is thrown away whole, never repaired.
        self._db.executescript(
            "PRAGMA journal_mode=OFF; PRAGMA cache_size=-400000;"
            "CREATE TABLE pages (number INTEGER PRIMARY KEY, key TEXT UNIQUE, page TEXT);"
        )
        self.content_hash = hashlib.sha256()

    def add(self, page: Page) -> int | None:
        """Store a page and return its number, or None if its id is taken."""
        body = _encode([page.id, page.title, page.lines, page.source, page.place, page.tokenised])
        cursor = self._db.execute(
            "INSERT OR IGNORE INTO pages (key, page) VALUES (?, ?)", (nfc(page.id), body)
        )
        if not cursor.rowcount:
            return None
        self.content_hash.update("\n".join([body, *page.aliases]).encode())
        return cursor.lastrowid

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()


class PageStore:
    def __init__(self, path: Path) -> None:
        self._path = path
        uri = f"{path.resolve().as_uri()}?immutable=1"
        self._db = sqlite3.connect(uri, uri=True, check_same_thread=False)

    def get(self, identifier: str) -> Page | None:
        row = self._select("SELECT page FROM pages WHERE key = ?", nfc(identifier))
        return _decode(row[0]) if row else None

    def page(self, number: int) -> Page:
        return _decode(self._select("SELECT page FROM pages WHERE number = ?", number)[0])

    def id_and_title(self, number: int) -> tuple[str, str]:
        body = json.loads(self._select("SELECT page FROM pages WHERE number = ?", number)[0])
        return body[0], body[1]

    def _select(self, query: str, value: str | int) -> tuple[str, ...]:
        try:
            return tuple(self._db.execute(query, (value,)).fetchone() or ())
        except sqlite3.Error as error:
            raise FeverError(
                f"{self._path} is damaged ({error}). Run `fever index` again."
            ) from error


def _decode(body: str) -> Page:
    identifier, title, rows, source, place, tokenised = json.loads(body)
    # Spelling is restored on reading: few of the dump's 25M sentences are ever read.
    lines = [Line(n, restore(text) if tokenised else text, links) for n, text, links in rows]
    if tokenised:
        source, place = wikipedia_url(title), "June 2017"
    return Page(identifier, title, lines, source=source, place=place)

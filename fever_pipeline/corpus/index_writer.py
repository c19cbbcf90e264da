"""Writing an index. An older one in the same folder stays whole until the last step."""

import shutil
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import count
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import DamagedManifestError, read_manifest, sole_writer, write_json
from fever_pipeline.corpus.index import DATA_FOLDER, INDEX_FORMAT, LOCK, MANIFEST
from fever_pipeline.corpus.pages import Origin, Page
from fever_pipeline.corpus.search import SearchWriter
from fever_pipeline.corpus.store import PageWriter

_SENTENCE_WRITER_MEMORY = 100_000_000


class IndexWriter:
    """Pages are numbered from 1, in the order added."""

    def __init__(self, data: Path, store: PageWriter, warn: Callable[[str], None]) -> None:
        self.data = data
        self.pages = self.passages = self.sentences = 0
        self._store = store
        self._warn = warn
        self._search = SearchWriter(data / "search")
        self._sentences: SearchWriter | None = None
        self._repeats = count(2)

    def add(self, pages: Iterable[Page], file_name: str = "") -> None:
        """A row or passage whose id is taken gets its file's name before that id."""
        for page in pages:
            number = self._store.add(page)
            if number is None and page.origin is Origin.ARTICLE:
                self._warn(f"Skipped a second page with the id {page.id!r}.")
                continue
            other_id = f"{file_name}:{page.id}"
            while number is None:
                number = self._store.add(replace(page, id=other_id), page.id)
                other_id = f"{file_name}:{page.id}~{next(self._repeats)}"
            self._search.add(number, page)
            self.pages += 1
            self.sentences += len(page.lines)
            if page.origin is not Origin.ARTICLE:
                if self._sentences is None:
                    self._sentences = SearchWriter(self.data / "sentences", _SENTENCE_WRITER_MEMORY)
                self._sentences.add_sentences(number, page)
                self.passages += 1

    def commit(self) -> None:
        if not self.pages:
            raise FeverError(
                "The sources hold no readable text. See `fever index --help` for formats."
            )
        for part in (self._store, self._search, self._sentences):
            if part:
                part.commit()
        counts = {"pages": self.pages, "passages": self.passages}
        content_hash = self._store.content_hash.hexdigest()
        manifest = {"data": self.data.name, **counts, "content_hash": content_hash}
        write_json(self.data.parent / MANIFEST, {"format": INDEX_FORMAT, **manifest})


@contextmanager
def writing_index(folder: Path, warn: Callable[[str], None]) -> Iterator[IndexWriter]:
    """The new index takes the old one's place if the block ends well."""
    if folder.is_file() or (folder.is_dir() and not _may_hold_an_index(folder)):
        raise FeverError(f"{folder} exists and is not an index. Choose a new folder for --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with sole_writer(folder / LOCK):
        _remove_unused_data(folder)
        data = folder / f"pages-{uuid.uuid4().hex}"
        data.mkdir()
        try:
            with closing(PageWriter(data / "pages.sqlite")) as store:
                writer = IndexWriter(data, store, warn)
                yield writer
                writer.commit()
        except (sqlite3.Error, ValueError) as error:
            raise FeverError(
                f"Cannot write the index {folder} ({error}). Check that the disk has room."
            ) from error
        finally:
            _remove_unused_data(folder)


def _manifest(folder: Path) -> dict[str, object]:
    """Empty if it is missing or damaged. One from a newer release is an error."""
    try:
        return read_manifest(folder / MANIFEST, "index", INDEX_FORMAT)
    except (FileNotFoundError, DamagedManifestError):
        return {}


def _may_hold_an_index(folder: Path) -> bool:
    names = {entry.name for entry in folder.iterdir()}
    has_data = any(map(DATA_FOLDER.fullmatch, names))
    if MANIFEST in names:
        return "content_hash" in _manifest(folder) or has_data
    return all(
        name == LOCK or name.endswith(".partial") or DATA_FOLDER.fullmatch(name) for name in names
    )


def _remove_unused_data(folder: Path) -> None:
    in_use = _manifest(folder).get("data")
    for entry in folder.iterdir():
        if DATA_FOLDER.fullmatch(entry.name) and entry.name != in_use:
            shutil.rmtree(entry, ignore_errors=True)

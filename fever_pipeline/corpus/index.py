"""An index folder: `index.json`, which names the one finished `pages-*` folder beside it."""

import re
import shutil
import sqlite3
import uuid
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import read_manifest, sole_writer, write_json
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.search import Search, SearchWriter
from fever_pipeline.corpus.store import PageStore, PageWriter
from fever_pipeline.text.normal_forms import name_key, terms

INDEX_FORMAT = 1
MANIFEST = "index.json"
_LOCK = ".index.lock"
_DATA_FOLDER = re.compile(r"pages-[0-9a-f]{32}")


class Index:
    """A local corpus. Opening it reads no pages."""

    def __init__(self, folder: Path) -> None:
        if not (folder / MANIFEST).is_file():
            raise FeverError(
                f"{folder} is not an index. Make one with `fever index SOURCE --out {folder}`."
            )
        manifest = read_manifest(folder / MANIFEST, "index", INDEX_FORMAT)
        self.folder = folder
        try:
            self.fingerprint: str = manifest["content_hash"]
            self.store = PageStore(folder / manifest["data"] / "pages.sqlite")
            self.search = Search(folder / manifest["data"] / "search")
        except (KeyError, ValueError, sqlite3.Error) as error:
            raise FeverError(
                f"The index {folder} cannot be opened ({error}). Run `fever index` again."
            ) from error

    def pages(self, ids: Sequence[str]) -> list[Page]:
        pages = []
        for identifier in ids:
            if (page := self.store.get(identifier)) is None:
                raise FeverError(
                    f"The page {identifier!r} is not in the index {self.folder}. "
                    "Pass the --index that the pages were retrieved from."
                )
            pages.append(page)
        return pages

    def existing(self, ids: Sequence[str]) -> list[Page]:
        return [page for identifier in ids if (page := self.store.get(identifier))]

    def matching(self, text: str, limit: int) -> list[str]:
        hits = self.search.matching(list(dict.fromkeys(terms(text))), limit)
        return [self.store.id_and_title(number)[0] for number, _ in hits]

    def named(self, names: Sequence[str], context: str) -> dict[str, list[Page]]:
        context_terms = list(dict.fromkeys(terms(context)))
        found = {}
        for name in names:
            if self.search.has_title_or_name(key := name_key(name)):
                hits = self.search.titled(key, context_terms, 1)
                hits += self.search.named(key, context_terms, 1)
                found[name] = [self.store.page(number) for number in dict(hits)]
        return found


def write_index(pages: Iterable[Page], folder: Path, warn: Callable[[str], None]) -> int:
    """Stream pages into an index and count them. An older one stays whole until the last step."""
    if folder.is_file() or (
        folder.is_dir() and any(folder.iterdir()) and not _is_index_folder(folder)
    ):
        raise FeverError(f"{folder} exists and is not an index. Choose a new folder for --out.")
    folder.mkdir(parents=True, exist_ok=True)
    with sole_writer(folder / _LOCK):
        _remove_unused_data(folder)
        data = folder / f"pages-{uuid.uuid4().hex}"
        data.mkdir()
        try:
            count, content_hash = _write_data(pages, data, warn)
            manifest = {"data": data.name, "pages": count, "content_hash": content_hash}
            write_json(folder / MANIFEST, {"format": INDEX_FORMAT, **manifest})
        finally:
            _remove_unused_data(folder)
    return count


def _write_data(pages: Iterable[Page], data: Path, warn: Callable[[str], None]) -> tuple[int, str]:
    count = 0
    try:
        with closing(PageWriter(data / "pages.sqlite")) as store:
            search = SearchWriter(data / "search")
            for page in pages:
                if (number := store.add(page)) is None:
                    warn(f"Skipped a second page with the id {page.id!r}.")
                    continue
                search.add(number, page)
                count += 1
            store.commit()
            search.commit()
    except (sqlite3.Error, ValueError) as error:
        raise FeverError(
            f"Cannot write the index {data.parent} ({error}). Check that the disk has room."
        ) from error
    if not count:
        raise FeverError("The sources hold no readable text. See `fever index --help` for formats.")
    return count, store.content_hash.hexdigest()


def is_index_file(path: Path) -> bool:
    """Whether this is part of an index, which may lie inside the folder that it is made from."""
    is_ours = path.name == MANIFEST or bool(_DATA_FOLDER.fullmatch(path.name))
    return is_ours and (path.parent / _LOCK).exists()


def _is_index_folder(folder: Path) -> bool:
    if (folder / MANIFEST).exists():
        return "content_hash" in read_manifest(folder / MANIFEST, "index", INDEX_FORMAT)
    return all(
        entry.name == _LOCK or entry.suffix == ".partial" or _DATA_FOLDER.fullmatch(entry.name)
        for entry in folder.iterdir()
    )


def _remove_unused_data(folder: Path) -> None:
    manifest = folder / MANIFEST
    in_use = read_manifest(manifest, "index", INDEX_FORMAT)["data"] if manifest.exists() else None
    for entry in folder.iterdir():
        if _DATA_FOLDER.fullmatch(entry.name) and entry.name != in_use:
            shutil.rmtree(entry, ignore_errors=True)

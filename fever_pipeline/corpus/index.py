"""An index folder: `index.json`, which names the one finished `pages-*` folder beside it."""

import json
import re
import sqlite3
from collections.abc import Sequence
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import read_manifest
from fever_pipeline.corpus.pages import Line, Origin, Page, is_fevers_corpus
from fever_pipeline.corpus.search import Search
from fever_pipeline.corpus.store import PageStore
from fever_pipeline.text.normal_forms import name_key, terms

INDEX_FORMAT = 2
MANIFEST = "index.json"
# Beside the pages: for each file read, its stamp, the numbers of its pages, and its gaps.
FILES = "files.json"
LOCK = ".index.lock"
DATA_FOLDER = re.compile(r"pages-[0-9a-f]{32}")
_TITLE_WORD_LETTERS = 24


class Index:
    """A local corpus. Opening it reads no pages.

    `sentences` searches the single sentences of all pages but articles. Format 1 has none.
    """

    def __init__(self, folder: Path) -> None:
        if not (folder / MANIFEST).is_file():
            raise FeverError(
                f"{folder} is not an index. Make one with `fever index SOURCE --out {folder}`."
            )
        manifest = read_manifest(folder / MANIFEST, "index", INDEX_FORMAT)
        self.folder = folder
        self.format: int = manifest["format"]
        try:
            self.fingerprint: str = manifest["content_hash"]
            self.store = PageStore(folder / manifest["data"] / "pages.sqlite")
            self.search = Search(folder / manifest["data"] / "search")
            self.data = folder / manifest["data"]
            self.sentences = Search(self.data / "sentences") if manifest.get("passages") else None
            self.has_articles = manifest["pages"] > manifest.get("passages", 0)
        except (KeyError, TypeError, ValueError, sqlite3.Error) as error:
            raise FeverError(
                f"The index {folder} cannot be opened ({error}). Run `fever index` again."
            ) from error

    @property
    def is_fevers(self) -> bool:
        """Whether it has only articles, and the first is from FEVER's dump."""
        if self.sentences or not self.search.size:
            return False
        page = self.store.page(1)
        return is_fevers_corpus([page.sentence(Line(0, ""))])

    def source_files(self) -> list[Path]:
        """Those that it was made from. Format 1 does not say."""
        stamps = self.data / FILES
        return list(map(Path, json.loads(stamps.read_bytes()))) if stamps.is_file() else []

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

    def titles(self, holding: str, limit: int) -> list[tuple[str, str]]:
        """The ids and titles of pages whose title holds these words, or else of the first pages."""
        words = [word[:_TITLE_WORD_LETTERS] for word in name_key(holding).split()]
        first = range(1, min(self.search.size, limit) + 1)
        numbers = self.search.with_in_title(words, limit) if words else first
        return list(map(self.store.id_and_title, numbers))

    def beside(self, page: Page) -> tuple[Page | None, Page | None]:
        """The passages before and after this one in its document."""
        number = self.store.number(page.id)
        before, after = (
            self.store.page(n) if 1 <= n <= self.search.size else None
            for n in (number - 1, number + 1)
        )
        is_document = page.origin is Origin.DOCUMENT
        return (
            before if is_document and before and before.source == page.source else None,
            after if is_document and after and after.source == page.source else None,
        )

    def named(self, names: Sequence[str], context: str) -> dict[str, list[Page]]:
        context_terms = list(dict.fromkeys(terms(context)))
        found = {}
        for name in names:
            if numbers := self.search.meant_by(name_key(name), context_terms):
                found[name] = list(map(self.store.page, numbers))
        return found


def is_index_file(path: Path) -> bool:
    """Whether this is part of an index, which may lie inside the folder that it is made from."""
    is_ours = path.name == MANIFEST or bool(DATA_FOLDER.fullmatch(path.name))
    return is_ours and (path.parent / LOCK).exists()

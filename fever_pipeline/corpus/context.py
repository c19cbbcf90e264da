"""Sources that belong to one check: read in memory, with no index."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

from fever_pipeline.core.batching import as_list
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.shortlist import PassageShortlister
from fever_pipeline.text.alignment import Aligner

ContextItem = str | Mapping[str, str] | Path
Context = ContextItem | Sequence[ContextItem]
"""Strings, mappings with a `text` and perhaps a `title`, and paths of files or folders."""


class ContextPages:
    """`files` are the pages of files that have been read already."""

    def __init__(self, context: Context, files: Sequence[Page] = ()) -> None:
        self._items = as_list(context, Mapping, Path)
        self._files = files
        for item in self._items:
            is_titled = isinstance(item, Mapping) and isinstance(item.get("text"), str)
            if not (is_titled or isinstance(item, str | Path)):
                raise FeverError(
                    'A context is a string, or a list of strings or of {"title", "text"}. '
                    f"Change {str(item)[:60]!r}."
                )
        self._placed: dict[tuple[str, int], Sentence] = {}

    @cached_property
    def pages(self) -> list[Page]:
        read = (
            page for number, item in enumerate(self._items) for page in self._read(number, item)
        )
        return [*read, *self._files]

    @cached_property
    def shortlister(self) -> PassageShortlister:
        return PassageShortlister(self.pages)

    def existing(self, ids: Sequence[str]) -> list[Page]:
        wanted = set(ids)
        return [page for page in self.pages if page.id in wanted]

    @cached_property
    def fingerprint(self) -> str:
        """Files are known by what they hold, so they are read even when the results are cached."""
        if self._files or any(isinstance(item, Path) for item in self._items):
            return digest([(p.id, p.title, p.source, p.place, p.lines) for p in self.pages])
        return digest(
            [
                item if isinstance(item, str) else [item.get("title"), item["text"]]
                for item in self._items
            ]
        )

    def placed(self, sentence: Sentence) -> Sentence:
        """One of the pages' sentences, with its offsets into the context."""
        return replace(
            self._placed.get((sentence.page, sentence.line), sentence), score=sentence.score
        )

    def _read(self, number: int, item: ContextItem) -> Iterator[Page]:
        from fever_pipeline.corpus.readers.blocks import Document
        from fever_pipeline.corpus.readers.passages import passages
        from fever_pipeline.corpus.readers.pasted import pasted_blocks
        from fever_pipeline.corpus.readers.sources import read_files

        if isinstance(item, Path):
            pages = read_files([item], logging.getLogger(__name__).warning)
            yield from (replace(page, id=f"{number}:{n}:{page.id}") for n, page in enumerate(pages))
            return
        title, text = ("", item) if isinstance(item, str) else (item.get("title"), item["text"])
        aligner = Aligner(text)
        for page in passages(
            f"context-{number}", "", Document(pasted_blocks(text), str(title or ""))
        ):
            for line in page.lines:
                start, end = aligner.find(line.quote or line.text)
                sentence = replace(page.sentence(line), passage=number, start=start, end=end)
                self._placed[page.id, line.number] = sentence
            yield page

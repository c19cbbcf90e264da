"""Sources that belong to one check: read in memory, with no index."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Answer, Context, Excerpt, Result, Sentence
from fever_pipeline.corpus.context_items import Passage, context_items
from fever_pipeline.corpus.pages import Page
from fever_pipeline.text.alignment import Aligner, carried_over
from fever_pipeline.text.relevance import Relevance

_log = logging.getLogger(__name__)
_NAMED_FILES = 3


class ContextPages:
    """`files` are the pages of files that have been read already, and `gaps` say what could not be
    read in them. The file of the `answer` that is checked is no source for it."""

    def __init__(
        self,
        context: Context,
        files: Sequence[Page] = (),
        gaps: Sequence[str] = (),
        answer: Answer | None = None,
    ) -> None:
        self._items = context_items(context)
        self._files = files
        self._gaps = list(gaps)
        self._answer = answer
        self._parts: dict[tuple[int, ...], ContextPages] = {}
        self._placed: dict[tuple[str, int], Sentence] = {}

    @property
    def name(self) -> str:
        """What verdicts are according to, in words."""
        files = [str(item) for item in self._items if isinstance(item, Path)]
        names = ["the context given"] * (len(files) < len(self._items))
        names += dict.fromkeys([*files, *(page.source for page in self._files)])
        more = len(names) - _NAMED_FILES
        return ", ".join(names[:_NAMED_FILES]) + f" and {more} more" * (more > 0) or "no context"

    @cached_property
    def pages(self) -> list[Page]:
        pages: list[Page] = []
        for number, item in enumerate(self._items):
            pages += [] if isinstance(item, Path) or not item.text else self._read_text(number)
        return [*pages, *self._read_files(), *self._files]

    @property
    def gaps(self) -> list[str]:
        """What could not be read, a sentence each."""
        self.pages  # noqa: B018 (reading finds them)
        return self._gaps

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [page.sentence(line) for page in self.pages for line in page.lines]

    @cached_property
    def characters(self) -> int:
        return sum(len(each.text) for each in self.sentences)

    @cached_property
    def relevance(self) -> Relevance:
        return Relevance(self.sentences)

    def only(self, passages: tuple[int, ...]) -> "ContextPages":
        """These of its items, under the numbers that they have here."""
        if passages not in self._parts:
            items: list[Any] = [item if n in passages else "" for n, item in enumerate(self._items)]
            self._parts[passages] = ContextPages(items)
        return self._parts[passages]

    def existing(self, ids: Sequence[str]) -> list[Page]:
        return [self._by_id[each] for each in dict.fromkeys(ids) if each in self._by_id]

    @cached_property
    def fingerprint(self) -> str:
        """Files are known by what they hold, so they are read even when the results are cached."""
        if self._files or any(isinstance(item, Path) for item in self._items):
            return digest([(p.id, p.title, p.source, p.place, p.lines) for p in self.pages])
        return digest(self._items)

    def placed(self, sentence: Sentence) -> Sentence:
        """One of the pages' sentences, with its offsets into the context."""
        return self._placed.get((sentence.page, sentence.line), sentence)

    def placed_result(self, result: Result) -> Result:
        """With what the source says as it stands in the context."""
        if (says := result.verdict.source_says) is None:
            return result
        placed = self._placed_words(says, result.evidence[says.sentence])
        return replace(result, verdict=replace(result.verdict, source_says=placed))

    def _placed_words(self, words: Excerpt, sentence: Sentence) -> Excerpt:
        item = None if sentence.passage is None else self._items[sentence.passage]
        if not isinstance(item, Passage) or sentence.start is None:
            return words
        written = item.text[sentence.start : sentence.end]
        span = carried_over((words.start, words.end), sentence.text, written)
        start, end = span or (0, len(written))
        at = sentence.start
        return Excerpt(words.sentence, at + start, at + end, written[start:end], sentence.passage)

    @cached_property
    def _by_id(self) -> dict[str, Page]:
        return {page.id: page for page in self.pages}

    def _read_text(self, number: int) -> Iterator[Page]:
        from fever_pipeline.corpus.passages import passages
        from fever_pipeline.documents.blocks import Document
        from fever_pipeline.documents.pasted import context_blocks

        item = self._items[number]
        assert isinstance(item, Passage)
        aligner, document = (
            Aligner(item.text),
            Document(list(context_blocks(item.text)), item.title),
        )
        for page in passages(f"context-{number}", item.source, document):
            for line in page.lines:
                start, end = aligner.find(line.quote or line.text)
                place: dict[str, Any] = {
                    "passage": number,
                    "passage_id": item.id,
                    "start": start,
                    "end": end,
                }
                self._placed[page.id, line.number] = replace(page.sentence(line), **place)
            yield page

    def _read_files(self) -> list[Page]:
        if not (paths := [item for item in self._items if isinstance(item, Path)]):
            return []
        from fever_pipeline.corpus.context_files import context_pages

        def note(gap: str) -> None:
            self._gaps.append(gap)
            _log.warning("%s", gap)

        pages = context_pages(paths, note, self._answer)
        return [replace(page, id=f"{number}:{page.id}") for number, page in enumerate(pages)]

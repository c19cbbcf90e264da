"""The tantivy index over pages' names and text. Queries are built from terms, never parsed."""

import math
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import tantivy
from tantivy import Occur, Query

from fever_pipeline.corpus.pages import Page, split_title
from fever_pipeline.text.normal_forms import TERM_ANALYZER, name_key

_WRITER_MEMORY = 1_000_000_000
_REMEMBERED_NUMBERS = 50_000

Hit = tuple[int, float]
"""A page's number in the store, and its BM25 score."""


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_unsigned_field("number", fast=True)
    builder.add_text_field("title", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("name", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("text", tokenizer_name="terms", index_option="freq")
    return builder.build()


class SearchWriter:
    """Writes an entry for each page, or with `add_sentences` for each of its sentences."""

    def __init__(self, folder: Path, memory: int = _WRITER_MEMORY) -> None:
        folder.mkdir()
        index = tantivy.Index(_schema(), path=str(folder))
        index.register_tokenizer("terms", TERM_ANALYZER)
        self._writer = index.writer(heap_size=memory, num_threads=1)

    def add(self, number: int, page: Page) -> None:
        document = tantivy.Document()
        document.add_unsigned("number", number)
        for title in (page.title, *page.aliases):
            document.add_text("title", name_key(title))
            document.add_text("name", name_key(split_title(title)[0]))
        document.add_text("text", " ".join([page.title, *(line.text for line in page.lines)]))
        self._writer.add_document(document)

    def add_sentences(self, number: int, page: Page) -> None:
        for line in page.lines:
            document = tantivy.Document()
            document.add_unsigned("number", number)
            document.add_text("text", f"{page.title} {line.text}")
            self._writer.add_document(document)

    def commit(self) -> None:
        self._writer.commit()
        self._writer.wait_merging_threads()


class Search:
    """`title` is a whole title's key; `name` is the key of a title without its qualifier."""

    def __init__(self, folder: Path) -> None:
        if not os.access(folder, os.W_OK):
            # tantivy takes a lock file even to read, so it gets a writable folder of links.
            self._links = tempfile.TemporaryDirectory()
            for file in folder.resolve().glob("[!.]*"):
                Path(self._links.name, file.name).symlink_to(file)
            folder = Path(self._links.name)
        index = tantivy.Index.open(str(folder))
        index.config_reader(reload_policy="manual")
        self._schema = index.schema
        self._searcher = index.searcher()
        self.size = self._searcher.num_docs
        self._known_numbers: dict[tuple[int, int], int] = {}

    def has_name(self, name: str) -> bool:
        return self._searcher.doc_freq("name", name) > 0

    def pages_with(self, term: str) -> int:
        return self._searcher.doc_freq("text", term)

    def idf(self, term: str) -> float:
        count = self.pages_with(term)
        return math.log(1 + (self.size - count + 0.5) / (count + 0.5))

    def matching(self, terms: Sequence[str], limit: int) -> list[Hit]:
        return self._top(self._any_of(terms), limit)

    def named(self, name: str, terms: Sequence[str], limit: int) -> list[Hit]:
        """The namesakes that best match the terms."""
        return self._top(self._within("name", name, terms), limit)

    def titled(self, title: str, terms: Sequence[str], limit: int) -> list[Hit]:
        return self._top(self._within("title", title, terms), limit)

    def meant_by(self, key: str, terms: Sequence[str]) -> list[int]:
        """Of the pages with this title, and of those with this name, the best for the terms."""
        hits: list[Hit] = []
        for field in ("title", "name"):
            if count := self._searcher.doc_freq(field, key):
                hits += self._top(self._within(field, key, terms if count > 1 else ()), 1)
        return list(dict(hits))

    def nearly_named(self, name: str, limit: int) -> list[int]:
        """Pages whose name is one slip of the keyboard from this one."""
        query = Query.fuzzy_term_query(self._schema, "name", name, distance=1)
        return [number for number, _ in self._top([(Occur.Must, query)], limit)]

    def with_in_title(self, words: Sequence[str], limit: int) -> list[int]:
        """Pages whose title holds each of these parts of words, which are letters and digits."""
        clauses = [
            (Occur.Must, Query.regex_query(self._schema, "title", f".*{word}.*")) for word in words
        ]
        return sorted(number for number, _ in self._top(clauses, limit))

    def covering(self, name: str, weights: Mapping[str, float], limit: int) -> list[Hit]:
        """Namesakes by the summed weights of the terms that they hold, however long they are."""
        clauses = self._within("name", name, list(weights))
        flat = [
            (occur, Query.const_score_query(query, weight))
            for (occur, query), weight in zip(clauses[1:], weights.values(), strict=True)
        ]
        return self._top([clauses[0], *flat], limit)

    def _any_of(self, terms: Sequence[str]) -> list[tuple[Occur, Query]]:
        return [(Occur.Should, Query.term_query(self._schema, "text", t, "freq")) for t in terms]

    def _within(self, field: str, key: str, terms: Sequence[str]) -> list[tuple[Occur, Query]]:
        has_key = Query.const_score_query(Query.term_query(self._schema, field, key, "basic"), 0.0)
        return [(Occur.Must, has_key), *self._any_of(terms)]

    def _top(self, clauses: list[tuple[Occur, Query]], limit: int) -> list[Hit]:
        hits = self._searcher.search(Query.boolean_query(clauses), limit, count=False).hits
        numbers = self._numbers([address for _, address in hits])
        return [(number, score) for number, (score, _) in zip(numbers, hits, strict=True)]

    def _numbers(self, addresses: list[tantivy.DocAddress]) -> list[int]:
        """Opening the column takes longer than most searches, and one claim's searches overlap."""
        if len(self._known_numbers) > _REMEMBERED_NUMBERS:
            self._known_numbers = {}
        known, keys = self._known_numbers, [(each.segment_ord, each.doc) for each in addresses]
        if not all(key in known for key in keys):
            values = self._searcher.fast_field_values("number", addresses)
            known.update(zip(keys, (int(value or 0) for value in values), strict=True))
        return [known[key] for key in keys]

"""A selector with no model, for finding the evidence of many training claims quickly."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from fever_pipeline import Claim, Sentence
from fever_pipeline.corpus.pages import Line, Page
from fever_pipeline.corpus.shortlist import shortlist

_SENTENCES = 5


class Shortlist:
    fingerprint = "shortlist-1"

    def __init__(self, corpus: Any) -> None:
        self._corpus = corpus

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> list[list[Sentence]]:
        return [
            shortlist(claim.text, self._pages(ids), _SENTENCES)
            for claim, ids in zip(claims, pages, strict=True)
        ]

    def _pages(self, ids: Sequence[str]) -> list[Page]:
        by_page = groupby(self._corpus.sentences(ids), lambda each: (each.page, each.title))
        return [Page(*key, [Line(s.line, s.text) for s in own]) for key, own in by_page]

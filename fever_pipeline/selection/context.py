"""Selecting sentences from a check's own context: all of it, if it is short enough to be read."""

from collections.abc import Sequence
from dataclasses import replace

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim, Sentence
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.selection.columns import with_column
from fever_pipeline.selection.neighbours import neighbours
from fever_pipeline.selection.ranking import ranked
from fever_pipeline.text.settings import in_setting

# About what a verifier reads at once.
CONTEXT_EVIDENCE, _EVIDENCE_CHARACTERS = 48, 2000
# Up to this length so much of a context is taken that the ranker would find little more.
_UNRANKED_CHARACTERS = 3 * _EVIDENCE_CHARACTERS
_SHORTLIST, _RANKED, _COVERING_FIRST = 16, 4, 2


class ContextSelector:
    """It reads the whole context, whatever page ids it is given."""

    def __init__(self, context: ContextPages, ranker: Ranker) -> None:
        self._context = context
        self._ranker = ranker

    @property
    def fingerprint(self) -> str:
        return digest("context", 3, self._ranker.fingerprint, self._context.fingerprint)

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> list[list[Sentence]]:
        context = self._context
        by_words = [
            [context.sentences[i] for i in context.relevance.best(claim, CONTEXT_EVIDENCE)]
            for claim in claims
        ]
        size = _SHORTLIST if context.characters > _UNRANKED_CHARACTERS else 0
        by_ranker = ranked(
            self._ranker, list(map(in_setting, claims)), [b[:size] for b in by_words]
        )
        return list(map(self._evidence, claims, by_words, by_ranker))

    def _evidence(
        self, claim: Claim, by_words: list[Sentence], by_ranker: list[Sentence]
    ) -> list[Sentence]:
        context = self._context
        first = [*by_words[:_COVERING_FIRST], *by_ranker[:_RANKED]]
        candidates = [
            *first,
            *neighbours(first, context.existing([s.page for s in first])),
            *by_words,
        ]
        kept: dict[tuple[str, int], Sentence] = {}
        room = _EVIDENCE_CHARACTERS
        for each in candidates:
            if (each.page, each.line) not in kept and len(each.text) <= room:
                score = round(1 - len(kept) / CONTEXT_EVIDENCE, 4)
                kept[each.page, each.line] = replace(context.placed(each), score=score)
                room -= len(each.text)
        evidence = list(kept.values())[:CONTEXT_EVIDENCE]
        return with_column(claim.text, evidence, context.existing([each.page for each in evidence]))

"""Selecting sentences from a check's own context."""

from collections.abc import Sequence

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim, Sentence
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.selection.neighbours import neighbours
from fever_pipeline.selection.ranking import best_first, passage_candidates, ranked

_SHORTLIST = 16
# A statement in an answer often draws on several places, so it gets more than five sentences.
CONTEXT_EVIDENCE = 8


class ContextSelector:
    """It reads the whole context, whatever page ids it is given."""

    def __init__(self, context: ContextPages, ranker: Ranker) -> None:
        self._context = context
        self._ranker = ranker
        self.fingerprint = digest("context", 1, ranker.fingerprint, context.fingerprint)

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> list[list[Sentence]]:
        own, texts = self._context.pages, [claim.text for claim in claims]
        shortlists = [
            passage_candidates(text, self._context.shortlister, _SHORTLIST) for text in texts
        ]
        return [
            list(
                map(
                    self._context.placed,
                    best_first(best + neighbours(best[:1], own))[:CONTEXT_EVIDENCE],
                )
            )
            for best in ranked(self._ranker, texts, shortlists)
        ]

"""The default selector: a BM25 shortlist, the BERT ranker, and a second hop."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Sentence
from fever_pipeline.corpus.pages import Origin, Page, PageSource
from fever_pipeline.corpus.shortlist import PassageShortlister, shortlist
from fever_pipeline.models.hop_scores import hop_query, hop_score
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.selection import ranking
from fever_pipeline.selection.columns import with_column
from fever_pipeline.selection.covering import covering
from fever_pipeline.selection.neighbours import neighbours
from fever_pipeline.selection.second_hop import Hop, hops
from fever_pipeline.text.normal_forms import terms
from fever_pipeline.text.relevance import TELLING_TERMS, unmet_terms
from fever_pipeline.text.settings import in_setting

_ANCHORS = 2
# So many more hops go unread by the ranker, and stand this far below their anchor.
_SPARE_HOPS, _SPARE_HOP_COST = 2, 2.5
# On the shipped ranker's scale. Any lower, and the gold sentences that are missed cost accuracy.
_CLEAR_SCORE = 2.4


@dataclass(frozen=True)
class ShortlistSizes:
    """How many sentences the ranker reads: from articles, one hop away, and from documents.
    With a `ranked_first`, it reads more of the articles' shortlist only if so many hold no
    sentence that clearly bears on the claim."""

    shortlist: int
    hop_shortlist: int
    passage_shortlist: int
    ranked_first: int | None = None


class RankingSelector:
    def __init__(self, corpus: PageSource, ranker: Ranker, sizes: ShortlistSizes) -> None:
        self._corpus = corpus
        self._ranker = ranker
        self._sizes = sizes

    @property
    def fingerprint(self) -> str:
        parts = asdict(self._sizes), self._ranker.fingerprint, self._corpus.fingerprint
        return digest("selector", 11, *parts)

    def load(self) -> None:
        self._ranker.scores([[("A claim.", "A sentence.")]])

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> list[list[Sentence]]:
        texts = list(map(in_setting, claims))
        loaded = [self._corpus.pages(list(dict.fromkeys(ids))) for ids in pages]
        ranked = self._ranked(texts, loaded)
        if self._sizes.hop_shortlist:
            ranked = self._add_hops(texts, ranked, list(map(self._hops, texts, ranked, loaded)))
        return list(map(self._best_evidence, claims, ranked, loaded))

    def _best_evidence(
        self, claim: Claim, ranked: list[Sentence], pages: list[Page]
    ) -> list[Sentence]:
        passages = {page.id for page in pages if page.origin is not Origin.ARTICLE}
        if ranked and all(each.page in passages for each in ranked[:MAX_EVIDENCE]):
            own = [page for page in pages if page.id in passages]
            return with_column(claim.text, covering(claim, ranked, own), own)
        found = ranking.best_first(ranked + neighbours(ranked[:1], pages))
        return ranking.without_lead_ins(ranking.spread_over_articles(found, passages), MAX_EVIDENCE)

    def _ranked(self, claims: list[str], pages: list[list[Page]]) -> list[list[Sentence]]:
        firsts, rests = [], []
        look = self._sizes.ranked_first or self._sizes.shortlist
        for claim, own in zip(claims, pages, strict=True):
            articles = [page for page in own if page.origin is Origin.ARTICLE]
            passages = PassageShortlister([p for p in own if p.origin is not Origin.ARTICLE])
            found = shortlist(claim, articles, self._sizes.shortlist)
            candidates = ranking.passage_candidates(claim, passages, self._sizes.passage_shortlist)
            firsts.append(found[:look] + candidates)
            rests.append(found[look:])
        ranked = ranking.ranked(self._ranker, claims, firsts)
        more = ranking.ranked(
            self._ranker, claims, list(map(_still_to_rank, claims, ranked, rests))
        )
        return [ranking.best_first(a + b) for a, b in zip(ranked, more, strict=True)]

    def _hops(self, claim: str, ranked: list[Sentence], pages: list[Page]) -> list[Hop]:
        """A document's headings are no names to follow."""
        documents = {page.id for page in pages if page.origin is Origin.DOCUMENT}
        anchors = [sentence for sentence in ranked[:_ANCHORS] if sentence.page not in documents]
        return hops(claim, anchors, pages, self._corpus, self._sizes.hop_shortlist + _SPARE_HOPS)

    def _add_hops(
        self, claims: list[str], ranked: list[list[Sentence]], reached: list[list[Hop]]
    ) -> list[list[Sentence]]:
        counts = list(map(self._hops_to_rank, claims, ranked))
        scores = self._ranker.scores(
            [
                [(hop_query(claim, hop.anchor), hop.sentence.titled_text) for hop in own[:count]]
                for claim, own, count in zip(claims, reached, counts, strict=True)
            ]
        )
        merged = []
        for direct, its_hops, its_scores in zip(ranked, reached, scores, strict=True):
            spare = its_hops[len(its_scores) :][:_SPARE_HOPS]
            guessed = [hop.anchor.score - _SPARE_HOP_COST for hop in spare]
            found = [
                replace(hop.sentence, score=hop_score(score, hop.anchor.score))
                for hop, score in zip(its_hops, its_scores + guessed, strict=False)
            ]
            merged.append(ranking.best_first(direct + found))
        return merged

    def _hops_to_rank(self, claim: str, ranked: list[Sentence]) -> int:
        """None, unless the best sentence leaves a word of the claim open."""
        return self._sizes.hop_shortlist if ranked and unmet_terms(claim, ranked[:1]) else 0


def _still_to_rank(claim: str, ranked: list[Sentence], rest: list[Sentence]) -> list[Sentence]:
    """Nothing after a clear sentence. Else the rest of the best sentences' pages, and what has
    words of the claim that the best one lacks."""
    if not rest or ranked[0].score >= _CLEAR_SCORE:
        return []
    pages = {each.page for each in ranked[:_ANCHORS]}
    unmet = unmet_terms(claim, ranked[:1])
    return [
        each
        for each in rest
        if each.page in pages or len(unmet.intersection(terms(each.titled_text))) >= TELLING_TERMS
    ]

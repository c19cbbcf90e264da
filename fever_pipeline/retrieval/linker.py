"""The default retriever: entity linking against an index's titles, plus full-text search."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim
from fever_pipeline.corpus.index import Index
from fever_pipeline.corpus.pages import split_title
from fever_pipeline.corpus.search import Hit
from fever_pipeline.corpus.shortlist import shortlist
from fever_pipeline.text.mentions import Span, name_spans, spans
from fever_pipeline.text.normal_forms import name_key, terms
from fever_pipeline.text.settings import in_setting

PAGES_PER_CLAIM = 5
MAX_PAGES = 25
_MENTIONS = 5
_ASSURED_MENTIONS = 3
_RESPELLINGS = 3
_NAMESAKES = 40
_NEIGHBOURS = 8
_NEIGHBOUR_PAGES = 2
_NEIGHBOUR_SENTENCES = 3
_SEARCH_TERMS = 8
_SEARCH_HITS = 30
_SENTENCE_HITS = 60
_PASSAGES = 20
# Longer posting lists cost most of a query's time and say least about a page.
_COMMON_TERM_PAGES = 100_000


@dataclass(frozen=True)
class Weights:
    """What each sign that a page is meant adds to its score. Each sign runs from 0 to about 1.

    `crowding` is for a name's second page and later ones. Pages past the fifth are kept only
    `within` this distance of the best.
    """

    mention: float = 0.2
    rarity: float = 1.0
    proper: float = 0.8
    subject: float = 0.5
    nested: float = -0.5
    stray_edge: float = -1.0
    spelling: float = 0.15
    qualifier: float = 0.3
    plain_title: float = 0.25
    bm25: float = 0.6
    coverage: float = 1.0
    search: float = 1.3
    crowding: float = -0.4
    within: float = 2.0

    def salience(self, span: Span, rarity: float, linked: Iterable[Span]) -> float:
        """`rarity` is the span's share of the claim; `linked` are all the spans that are titles."""
        is_nested = any(
            span.is_inside(other)
            and other.proper >= span.proper
            and terms(other.text) != terms(span.text)
            and not other.has_stray_edge
            for other in linked
        )
        return (
            self.rarity * rarity
            + self.proper * span.proper
            + self.subject * span.opens
            + self.nested * is_nested
            + self.stray_edge * span.has_stray_edge
        )

    def for_qualifier(self, title: str, claimed: Container[str]) -> float:
        qualifier = terms(split_title(title)[1])
        return self.qualifier * sum(term in claimed for term in qualifier) / max(len(qualifier), 1)


class LinkingRetriever:
    def __init__(self, index: Index, weights: Weights | None = None) -> None:
        self._index = index
        self._weights = weights or Weights()
        self.fingerprint = digest("linker", 3, asdict(self._weights), index.fingerprint)

    def retrieve(self, claims: Sequence[Claim]) -> list[list[str]]:
        return [self._retrieve(in_setting(claim)) for claim in claims]

    def _retrieve(self, claim: str) -> list[str]:
        linked = self._pages(claim)
        if self._index.has_articles:
            return list(dict.fromkeys(self._with_neighbours(claim, linked) + self._passages(claim)))
        return list(dict.fromkeys(self._passages(claim) + linked[:PAGES_PER_CLAIM]))

    def _passages(self, claim: str) -> list[str]:
        """The passages of the sentences that best match the claim."""
        if self._index.sentences is None:
            return []
        hits = self._index.sentences.matching(list(dict.fromkeys(terms(claim))), _SENTENCE_HITS)
        numbers = list(dict.fromkeys(number for number, _ in hits))[:_PASSAGES]
        return [self._index.store.id_and_title(number)[0] for number in numbers]

    def _pages(self, claim: str) -> list[str]:
        search, weights = self._index.search, self._weights
        idf = {term: search.idf(term) for term in terms(claim)}
        total_idf = sum(idf.values()) or 1.0
        hits = search.matching(self._search_terms(idf), _SEARCH_HITS)
        scores = {number: weights.search * bm25 / total_idf for number, bm25 in hits}
        mentions = self._mentions(claim, idf, total_idf)
        for salience, name in mentions:
            for number, fit in self._namesakes(name, idf):
                score = salience + fit / total_idf
                scores[number] = max(score, scores.get(number, score))

        by_name: dict[str, list[tuple[float, str]]] = {}
        for number, score in scores.items():
            page, title = self._index.store.id_and_title(number)
            name, qualifier = split_title(title)
            score += weights.for_qualifier(title, idf) if qualifier else weights.plain_title
            by_name.setdefault(name_key(name), []).append(
                (score + weights.spelling * (name in claim), page)
            )
        ranked = sorted(
            (-round(score + weights.crowding * math.log2(rank), 5), page)
            for namesakes in by_name.values()
            for rank, (score, page) in enumerate(sorted(namesakes, reverse=True), 1)
        )
        pages = [
            page
            for rank, (cost, page) in enumerate(ranked[:MAX_PAGES])
            if rank < PAGES_PER_CLAIM or cost <= ranked[0][0] + weights.within
        ]
        # Among millions, pages that share a rare word can crowd out the one that is named.
        named = [
            max(by_name[name])[1] for _, name in mentions[:_ASSURED_MENTIONS] if name in by_name
        ]
        return list(dict.fromkeys(pages + named))

    def _with_neighbours(self, claim: str, pages: list[str]) -> list[str]:
        """Add the pages named in the best pages' best sentences: a claim may need one that it
        does not name, and among millions no search finds that."""
        found = dict.fromkeys(pages)
        for page in self._named_in(claim, pages[:_NEIGHBOUR_PAGES]):
            found[page] = None
            if len(found) == len(pages) + _NEIGHBOURS:
                break
        return list(found)

    def _named_in(self, claim: str, pages: list[str]) -> Iterator[str]:
        search, store = self._index.search, self._index.store
        for sentence in shortlist(claim, self._index.pages(pages), _NEIGHBOUR_SENTENCES):
            names = [span for span in name_spans(sentence.text) if search.has_name(span.key)]
            for span in names:
                if span.proper == 1 and not any(map(span.is_inside, names)):
                    yield from (store.id_and_title(n)[0] for n, _ in search.titled(span.key, [], 1))

    def _namesakes(self, name: str, idf: dict[str, float]) -> list[Hit]:
        """The pages of one name that best fit the claim, and any whose whole title it is."""
        search, weights = self._index.search, self._weights
        # The widest search is first, so that the others find their pages' numbers remembered.
        named = dict(search.named(name, list(idf), _NAMESAKES))
        plain = dict(search.titled(name, list(idf), MAX_PAGES))
        bm25 = named | plain
        covered = dict(search.covering(name, idf, _NAMESAKES))
        fits = [
            (n, weights.bm25 * score + weights.coverage * covered.get(n, 0.0))
            for n, score in bm25.items()
        ]
        return sorted(fits, key=lambda hit: (hit[0] not in plain, -hit[1]))[:MAX_PAGES]

    def _search_terms(self, idf: dict[str, float]) -> list[str]:
        counts = {term: self._index.search.pages_with(term) for term in idf}
        rarest = sorted((term for term in idf if counts[term]), key=counts.__getitem__)
        telling = [term for term in rarest if counts[term] <= _COMMON_TERM_PAGES]
        return telling[:_SEARCH_TERMS] if len(telling) >= 2 else rarest[:2]

    def _mentions(
        self, claim: str, idf: dict[str, float], total_idf: float
    ) -> list[tuple[float, str]]:
        """The names in the claim that some page has, with their salience, most salient first."""
        weights = self._weights
        linked = [(span, name) for span in spans(claim) for name in self._names(span)]
        salience: dict[str, float] = {}
        for span, name in linked:
            rarity = sum(idf.get(term, 0.0) for term in dict.fromkeys(terms(span.text))) / total_idf
            score = weights.salience(span, rarity, (other for other, _ in linked))
            score += weights.mention * (name == span.key)
            salience[name] = max(score, salience.get(name, score))
        return sorted(((score, name) for name, score in salience.items()), reverse=True)[:_MENTIONS]

    def _names(self, span: Span) -> list[str]:
        """Titles are singular, and claims often drop their article or misspell a name."""
        variants = [span.key, span.key.removesuffix("s").strip()]
        if span.proper:
            variants.append(f"the {span.key}")
        search = self._index.search
        names = [name for name in dict.fromkeys(variants) if search.has_name(name)]
        if not names and span.proper == 1 and " " in span.key and not span.has_stray_edge:
            numbers = search.nearly_named(span.key, _RESPELLINGS)
            titles = (self._index.store.id_and_title(number)[1] for number in numbers)
            return list(dict.fromkeys(name_key(split_title(title)[0]) for title in titles))
        return names

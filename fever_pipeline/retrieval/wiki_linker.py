"""The default linker on a live wiki: five requests a claim at most, and no spaCy model."""

import string
from collections.abc import Iterable, Sequence

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim
from fever_pipeline.corpus.index import Index
from fever_pipeline.corpus.pages import Page, page_id, split_title
from fever_pipeline.corpus.shortlist import Bm25Shares
from fever_pipeline.corpus.wiki.corpus import EXTRACTS_PER_REQUEST, WikiCorpus
from fever_pipeline.retrieval.linker import PAGES_PER_CLAIM, Weights
from fever_pipeline.text.mentions import Span, spans
from fever_pipeline.text.normal_forms import name_key, terms
from fever_pipeline.text.settings import in_setting
from fever_pipeline.text.words import words as words_of

_SEARCHED_NAMES = 2
_HITS = 7
_LINKED_TITLES = 6
_TITLE_WORDS = 6
_FALLBACK_WORDS = 3


def stored_pages(titles: Iterable[str], index: Index) -> list[Page]:
    """The index's pages for a wiki's titles; a wiki knows many that a dump does not."""
    return [page for title in titles if (page := index.store.get(page_id(title)))]


class WikiLinker:
    """With an index, the wiki only suggests titles and all text is the index's."""

    def __init__(self, wiki: WikiCorpus, index: Index | None) -> None:
        self._wiki = wiki
        self._index = index

    @property
    def fingerprint(self) -> str:
        return digest(
            "wiki linker", 2, self._wiki.fingerprint, self._index and self._index.fingerprint
        )

    def retrieve(self, claims: Sequence[Claim]) -> list[list[str]]:
        return [self._pages(in_setting(claim)) for claim in claims]

    def _pages(self, claim: str) -> list[str]:
        every_span = sorted(spans(claim), key=lambda span: (-span.proper, span.start, -span.end))
        spellings = {text: span for span in every_span for text in _spellings(span)}
        linked = {
            title: spellings[text]
            for text, title in reversed(self._wiki.resolve(spellings).items())
        }
        salience = {
            title: _salience(span, claim, list(linked.values())) for title, span in linked.items()
        }
        titles = sorted(salience, key=lambda title: -salience[title])[:_LINKED_TITLES]

        # A wiki's search wants every word, so ask for names; and for the claim if it has none.
        names = [linked[title].text for title in titles if linked[title].proper] + _whole_names(
            every_span
        )
        names = list(dict.fromkeys(names or [linked[title].text for title in titles]))
        words = [word.text for word in words_of(claim) if terms(word.text) and not word.is_small]
        queries = [*names[:_SEARCHED_NAMES], " ".join(words)]
        if not names:
            queries += [" ".join(words[:_FALLBACK_WORDS]), " ".join(words[:1])]
        for query in dict.fromkeys(queries):
            titles += self._wiki.search(query, _HITS)

        titles = list(dict.fromkeys(titles))[:EXTRACTS_PER_REQUEST]
        pages = (
            stored_pages(titles, self._index)
            if self._index
            else list(self._wiki.leads(titles).values())
        )
        return _best(
            claim, pages, salience, {span.key: span for span in every_span}, list(linked.values())
        )


def _spellings(span: Span) -> list[str]:
    """Titles are case-sensitive after their first letter."""
    if span.end - span.start > _TITLE_WORDS and not span.proper:
        return []
    return (
        [span.text, string.capwords(span.text)]
        if span.start == 0 and span.text.islower()
        else [span.text]
    )


def _whole_names(every_span: Sequence[Span]) -> list[str]:
    return [
        s.text
        for s in every_span
        if s.proper == 1 and all(not w[0].islower() for w in s.text.split())
    ]


def _salience(span: Span, claim: str, linked: Sequence[Span]) -> float:
    share = len(set(terms(span.text))) / max(len(set(terms(claim))), 1)
    return Weights().mention + Weights().salience(span, share, linked)


def _best(
    claim: str,
    pages: Sequence[Page],
    salience: dict[str, float],
    by_key: dict[str, Span],
    linked: Sequence[Span],
) -> list[str]:
    weights, claimed = Weights(), terms(claim)
    texts = [" ".join([page.title, *(line.text for line in page.lines)]) for page in pages]
    scores = {}
    for page, match in zip(pages, Bm25Shares(texts)(claimed), strict=True):
        scores[page.id] = match
        if page.title in salience:
            scores[page.id] += salience[page.title] + weights.plain_title
        elif span := by_key.get(name_key(split_title(page.title)[0])):
            scores[page.id] += _salience(span, claim, linked) + weights.for_qualifier(
                page.title, claimed
            )
    return sorted(scores, key=lambda page: (-scores[page], page))[:PAGES_PER_CLAIM]

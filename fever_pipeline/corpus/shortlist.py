"""A cheap first cut of a claim's sentences, so that the ranker reads few."""

from collections.abc import Container, Sequence
from functools import lru_cache

from rank_bm25 import BM25Plus

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import Page
from fever_pipeline.text.normal_forms import terms

# Added to a BM25 score that is scaled to at most 1. A page's lead says what its subject is,
# which settles many claims without sharing a word with them.
_PAGE_RANK_BONUS = (1.0, 0.55, 0.25, 0.1)
_LEAD_BONUS = 0.6
_NEIGHBOUR_SHARE, _PASSAGE_SHARE = 0.25, 0.4
# A claim's pages are shortlisted by the retriever and again by the selector.
_sentence_terms = lru_cache(8192)(terms)


class Bm25Shares:
    """Gives each text's BM25 score for a query's terms, as a share of the best. It is quicker to
    make over sentences if told the `only` terms that will be asked for."""

    def __init__(self, texts: Sequence[str], only: Container[str] | None = None) -> None:
        terms_of = terms if only is None else _sentence_terms
        # BM25Okapi can put a non-match first among few texts. Neither takes empty ones.
        documents = [terms_of(text) or [""] for text in texts]
        if only is not None:
            documents = [[term if term in only else "" for term in each] for each in documents]
        self._bm25 = BM25Plus(documents, b=0.3, delta=0) if documents else None

    def __call__(self, query: Sequence[str]) -> list[float]:
        if self._bm25 is None:
            return []
        scores = self._bm25.get_scores(list(query))
        shares: list[float] = (scores / (scores.max() or 1.0)).tolist()
        return shares


def shortlist(claim: str, pages: Sequence[Page], size: int) -> list[Sentence]:
    sentences, priors = [], []
    for rank, page in enumerate(pages):
        page_bonus = _PAGE_RANK_BONUS[rank] if rank < len(_PAGE_RANK_BONUS) else 0.0
        for line in page.lines:
            sentences.append(page.sentence(line))
            priors.append(page_bonus + _LEAD_BONUS * (line.number == 0))
    query = terms(claim)
    matches = Bm25Shares([sentence.titled_text for sentence in sentences], set(query))(query)
    order = sorted(range(len(sentences)), key=lambda i: -(matches[i] + priors[i]))
    return [sentences[i] for i in order[:size]]


class PassageShortlister:
    """A document's first sentences are no likelier than others. A sentence counts for more if
    those beside it match too, or its whole passage does: it may share few words with the claim."""

    def __init__(self, pages: Sequence[Page]) -> None:
        self._ids = [page.id for page in pages]
        self._sentences = [page.sentence(line) for page in pages for line in page.lines]
        self._of_sentences = Bm25Shares([sentence.titled_text for sentence in self._sentences])
        self._of_pages = Bm25Shares(
            [" ".join([page.title, *(line.text for line in page.lines)]) for page in pages]
        )

    def __call__(self, claim: str, size: int) -> list[Sentence]:
        query, sentences = terms(claim), self._sentences
        own = self._of_sentences(query)
        of_page = dict(zip(self._ids, self._of_pages(query), strict=True))

        def score(i: int) -> float:
            page = sentences[i].page
            near = [
                own[j] for j in (i - 1, i + 1) if 0 <= j < len(own) and sentences[j].page == page
            ]
            return (
                own[i]
                + _NEIGHBOUR_SHARE * max(near, default=own[i])
                + _PASSAGE_SHARE * of_page[page]
            )

        return [sentences[i] for i in sorted(range(len(sentences)), key=score, reverse=True)[:size]]

"""A cheap first cut of a claim's sentences, so that the ranker reads few."""

from collections.abc import Sequence

from rank_bm25 import BM25Plus

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import Page
from fever_pipeline.text.normal_forms import terms

# Added to a BM25 score that is scaled to at most 1. A page's lead says what its subject is,
# which settles many claims without sharing a word with them.
_PAGE_RANK_BONUS = (1.0, 0.55, 0.25, 0.1)
_LEAD_BONUS = 0.6
_NEIGHBOUR_SHARE, _PASSAGE_SHARE = 0.25, 0.4


def bm25_shares(query: Sequence[str], texts: Sequence[str]) -> list[float]:
    """Each text's BM25 score for the query terms, as a share of the best."""
    # BM25Plus, since BM25Okapi can put a non-match first among few texts. Neither takes empty ones.
    documents = [terms(text) or [""] for text in texts]
    if not documents:
        return []
    scores = BM25Plus(documents, b=0.3, delta=0).get_scores(list(query))
    return [float(score) for score in scores / (scores.max() or 1.0)]


def shortlist(claim: str, pages: Sequence[Page], size: int) -> list[Sentence]:
    sentences, priors = [], []
    for rank, page in enumerate(pages):
        page_bonus = _PAGE_RANK_BONUS[rank] if rank < len(_PAGE_RANK_BONUS) else 0.0
        for line in page.lines:
            sentences.append(page.sentence(line))
            priors.append(page_bonus + _LEAD_BONUS * (line.number == 0))
    matches = bm25_shares(terms(claim), [sentence.titled_text for sentence in sentences])
    order = sorted(range(len(sentences)), key=lambda i: -(matches[i] + priors[i]))
    return [sentences[i] for i in order[:size]]


def passage_shortlist(claim: str, pages: Sequence[Page], size: int) -> list[Sentence]:
    """A document's first sentences are no likelier than others. A sentence counts for more if
    those beside it match too, or its whole passage does: it may share few words with the claim."""
    query = terms(claim)
    sentences = [page.sentence(line) for page in pages for line in page.lines]
    own = bm25_shares(query, [sentence.titled_text for sentence in sentences])
    wholes = [" ".join([page.title, *(line.text for line in page.lines)]) for page in pages]
    of_page = dict(zip((page.id for page in pages), bm25_shares(query, wholes), strict=True))

    def score(i: int) -> float:
        page = sentences[i].page
        near = [own[j] for j in (i - 1, i + 1) if 0 <= j < len(own) and sentences[j].page == page]
        return (
            own[i] + _NEIGHBOUR_SHARE * max(near, default=own[i]) + _PASSAGE_SHARE * of_page[page]
        )

    return [sentences[i] for i in sorted(range(len(sentences)), key=score, reverse=True)[:size]]

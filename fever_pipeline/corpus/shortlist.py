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

"""Scoring shortlists with the ranker."""

from collections import Counter
from dataclasses import replace

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.shortlist import PassageShortlister
from fever_pipeline.models.ranker import Ranker

# Both are in the ranker's unit, the margin of its hinge loss.
_BEST_MATCH_BONUS = 2.0
_SAME_PAGE_COST = 0.3


def passage_candidates(claim: str, shortlister: PassageShortlister, size: int) -> list[Sentence]:
    """A shortlist whose scores start from its order. The ranker alone overlooks the exact names
    of options and products, which a match of words does not."""
    return [
        replace(sentence, score=_BEST_MATCH_BONUS * (1 - position / size))
        for position, sentence in enumerate(shortlister(claim, size))
    ]


def ranked(
    ranker: Ranker, claims: list[str], shortlists: list[list[Sentence]]
) -> list[list[Sentence]]:
    """Each shortlist with the ranker's scores added to its own, best first."""
    cases = list(zip(claims, shortlists, strict=True))
    scores = ranker.scores([[(claim, s.titled_text) for s in group] for claim, group in cases])
    return [
        best_first(
            [replace(s, score=round(s.score + x, 4)) for s, x in zip(group, own, strict=True)]
        )
        for group, own in zip(shortlists, scores, strict=True)
    ]


def spread_over_articles(sentences: list[Sentence], passages: set[str]) -> list[Sentence]:
    """Each further sentence of one article costs a little, or they would crowd out the second
    page that a claim may need. `sentences` are best first."""
    seen: Counter[str] = Counter()
    spread = []
    for sentence in sentences:
        spread.append(
            replace(
                sentence, score=round(sentence.score - _SAME_PAGE_COST * seen[sentence.page], 4)
            )
        )
        seen[sentence.page] += sentence.page not in passages
    return best_first(spread)


def without_lead_ins(sentences: list[Sentence], count: int) -> list[Sentence]:
    """The first `count`, less any line that opens a list and is repeated in an item among them."""
    kept: list[Sentence] = []
    for sentence in sentences:
        kept.append(sentence)
        kept = [lead for lead in kept if not any(_leads_into(lead, item) for item in kept)]
        if len(kept) == count:
            break
    return kept


def _leads_into(lead: Sentence, item: Sentence) -> bool:
    is_beside = lead.title == item.title and lead.source == item.source
    return is_beside and lead.text.endswith(":") and item.text.startswith(f"{lead.text} ")


def best_first(sentences: list[Sentence]) -> list[Sentence]:
    """Each sentence once, at its best score."""
    best: dict[tuple[str, int], Sentence] = {}
    for sentence in sorted(sentences, key=lambda sentence: -sentence.score):
        best.setdefault((sentence.page, sentence.line), sentence)
    return list(best.values())

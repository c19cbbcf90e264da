"""Leaving out the sentences that the ranker puts far below the best."""

from collections.abc import Sequence

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import split_title
from fever_pipeline.text.normal_forms import name_key, terms

_NEW_TERMS = 2


def near_the_best(claim: str, ranked: Sequence[Sentence], margin: float) -> list[int]:
    """The positions of the sentences within `margin` of the first one's score, and of one that
    takes it a step further: it is about something that the first mentions, and has words of the
    claim that they lack."""
    kept = [i for i, each in enumerate(ranked) if each.score >= ranked[0].score - margin]
    unmet = set(terms(claim)).difference(*(terms(ranked[i].titled_text) for i in kept))
    bridges = [
        i
        for i, each in enumerate(ranked)
        if mentions(ranked[0], each) and unmet.intersection(terms(each.text))
    ]
    return kept + bridges[:1]


def worth_reading(claim: str, ranked: Sequence[Sentence], margin: float) -> list[int]:
    """Those `near_the_best`, and any that adds several words of the claim: a long statement draws
    on places that each match only a part of it."""
    kept = near_the_best(claim, ranked, margin)
    unmet = set(terms(claim)).difference(*(terms(ranked[i].titled_text) for i in kept))
    for i, each in enumerate(ranked):
        if len(added := unmet.intersection(terms(each.text))) >= _NEW_TERMS:
            kept.append(i)
            unmet -= added
    return kept


def mentions(anchor: Sentence, other: Sentence) -> bool:
    name = name_key(split_title(other.title)[0])
    return (
        bool(name) and other.title != anchor.title and f" {name} " in f" {name_key(anchor.text)} "
    )

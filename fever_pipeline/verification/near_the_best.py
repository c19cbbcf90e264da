"""Leaving out the sentences that the ranker puts far below the best."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import split_title
from fever_pipeline.text.normal_forms import name_key, terms
from fever_pipeline.text.relevance import TELLING_TERMS, unmet_terms


class Cutoff(NamedTuple):
    """On a ranker's scale: the `margin` below the best score, and the `floor` below which a
    sentence is beside the point."""

    margin: float
    floor: float = -math.inf


def near_the_best(claim: str, ranked: Sequence[Sentence], margin: float) -> list[int]:
    """The positions of the sentences within `margin` of the first one's score, and of one that
    takes it a step further: it is about something that the first mentions, and has words of the
    claim that they lack."""
    kept = [i for i, each in enumerate(ranked) if each.score >= ranked[0].score - margin]
    unmet = unmet_terms(claim, (ranked[i] for i in kept))
    bridges = [
        i
        for i, each in enumerate(ranked)
        if mentions(ranked[0], each) and unmet.intersection(terms(each.text))
    ]
    return kept + bridges[:1]


def worth_reading(claim: str, ranked: Sequence[Sentence], cutoff: Cutoff) -> list[int]:
    """Those `near_the_best`, and any that adds a word of the claim. A long statement draws on
    places that each match a part of it, and what refutes a claim may be about something else."""
    kept = near_the_best(claim, ranked, cutoff.margin)
    unmet = unmet_terms(claim, (ranked[i] for i in kept))
    for i, each in enumerate(ranked):
        if added := unmet.intersection(terms(each.text)):
            kept.append(i)
            unmet -= added
    return _to_the_point(claim, ranked, sorted(set(kept)), cutoff.floor)


def _to_the_point(
    claim: str, ranked: Sequence[Sentence], some: list[int], floor: float
) -> list[int]:
    """Below the `floor`, a sentence stays only if it is about something that the best one mentions,
    or adds to the claim's words. From another page it must add `TELLING_TERMS`."""
    best = ranked[0]
    kept = [i for i in some if i == 0 or ranked[i].score >= floor or mentions(best, ranked[i])]
    unmet = unmet_terms(claim, (ranked[i] for i in kept))
    for i in some:
        added = unmet.intersection(terms(ranked[i].titled_text))
        if len(added) >= (1 if ranked[i].page == best.page else TELLING_TERMS):
            kept.append(i)
            unmet -= added
    return kept


def mentions(anchor: Sentence, other: Sentence) -> bool:
    name = name_key(split_title(other.title)[0])
    return (
        bool(name) and other.title != anchor.title and f" {name} " in f" {name_key(anchor.text)} "
    )

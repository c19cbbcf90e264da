"""The selector's training data: gold sentences beside hard negatives from retrieved pages."""

import random
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fever_pipeline.core.records import Label, Sentence
from fever_pipeline.corpus.index import Index
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.shortlist import shortlist
from fever_pipeline.models.hop_scores import hop_query
from fever_pipeline.retrieval.linker import LinkingRetriever
from fever_pipeline.scoring.gold import Gold, Pointer
from fever_pipeline.selection.second_hop import hops
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.training.datasets import Case, Labelled

_POOL = 8
_HOP_POOL = 5
_NEEDLESS_HOP_SHARE = 0.15


class Ranking(NamedTuple):
    """`gold` should outrank `others`. Without it, the others only lose to other claims' gold.
    `taught` has a teacher's score for each of the `texts`."""

    query: str
    gold: str | None
    others: Sequence[str]
    taught: Sequence[float] = ()

    @property
    def texts(self) -> list[str]:
        return [self.gold, *self.others] if self.gold else list(self.others)


def rankings(
    claims: Sequence[Labelled], index: Index, negatives: int, seed: int
) -> Iterator[Ranking]:
    retriever = LinkingRetriever(index)
    draw = random.Random(seed)
    for gold in claims:
        if isinstance(gold, Case):
            yield from _given_ranking(gold, negatives, draw)
            continue
        claim = tidy(gold.claim.text)
        pages = index.pages(retriever.retrieve([gold.claim])[0])
        pool = _texts(shortlist(claim, pages, _POOL), gold)
        if gold.label is Label.NOT_ENOUGH_INFO:
            if pool:
                yield Ranking(claim, None, [draw.choice(pool[:2])])
            continue
        group = smallest_group(gold, index, pages, draw)
        if not group or not pool:
            continue
        first, *rest = group
        yield Ranking(claim, first.titled_text, draw.sample(pool, min(negatives, len(pool))))

        second = next((sentence for sentence in rest if sentence.page != first.page), None)
        if second or draw.random() < _NEEDLESS_HOP_SHARE:
            # Without `pages` there are no links, whose presence in a corpus can betray gold.
            reached = hops(claim, [first], [], index, _HOP_POOL)
            if others := _texts([hop.sentence for hop in reached], gold):
                chosen = draw.sample(others, min(2 if second else 1, len(others)))
                yield Ranking(
                    hop_query(claim, first), second.titled_text if second else None, chosen
                )


def _given_ranking(case: Case, negatives: int, draw: random.Random) -> Iterator[Ranking]:
    marked = list(zip(case.evidence, case.deciding, strict=True))
    deciding = [sentence.titled_text for sentence, decides in marked if decides]
    others = [sentence.titled_text for sentence, decides in marked if decides is False]
    if deciding and others:
        chosen = draw.sample(others, min(negatives, len(others)))
        yield Ranking(case.claim.text, draw.choice(deciding), chosen)


def _texts(sentences: Sequence[Sentence], gold: Gold) -> list[str]:
    return [s.titled_text for s in sentences if (s.page, s.line) not in gold.pointers]


def smallest_group(
    gold: Gold, index: Index, retrieved: Sequence[Page], draw: random.Random
) -> list[Sentence]:
    """One of the shortest groups that the index holds, with the best-retrieved page first."""
    rank = {page.id: position for position, page in enumerate(retrieved)}
    for group in sorted(gold.groups, key=lambda group: (len(group), draw.random())):
        found = [sentence for pointer in sorted(group) if (sentence := _look_up(pointer, index))]
        if len(found) == len(group):
            return sorted(found, key=lambda sentence: rank.get(sentence.page, len(rank)))
    return []


def _look_up(pointer: Pointer, index: Index) -> Sentence | None:
    page = index.store.get(pointer[0])
    if page is None:
        return None
    return next((page.sentence(line) for line in page.lines if line.number == pointer[1]), None)

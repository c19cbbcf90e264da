"""The verifier's training data: retrieved evidence, and evidence that settles nothing."""

import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.progress import progress
from fever_pipeline.core.records import Label, Sentence
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.verification.pairwise_input import Graph, graphs
from fever_pipeline.verification.settings import Reading

_BATCH = 16


class Case(NamedTuple):
    gold: Gold
    evidence: Sequence[Sentence]


class Example(NamedTuple):
    graph: Graph
    label: Label


def with_counterexamples(cases: Sequence[Case], share: float, seed: int) -> list[Case]:
    """Add verifiable claims again as NOT ENOUGH INFO: a `share` with another topic's evidence,
    and as many without their gold sentences. Then memory of the claim cannot decide the verdict.
    A third of the unrelated evidence loses its titles, as users' own sentences have none."""
    added = []
    for position, (gold, evidence) in enumerate(cases):
        if gold.label is Label.NOT_ENOUGH_INFO:
            continue
        draw = random.Random(f"{seed} {gold.claim.text}")
        unsettled = Gold(gold.claim, Label.NOT_ENOUGH_INFO)
        pages = {page for page, _ in gold.pointers} | {sentence.page for sentence in evidence}
        if draw.random() < share:
            unrelated = [s for s in cases[position - 1].evidence if s.page not in pages]
            if draw.random() < 1 / 3:
                unrelated = [replace(sentence, title="") for sentence in unrelated]
            added.append(Case(unsettled, unrelated[: draw.randint(1, 3)]))
        if draw.random() < share and gold.groups:
            added.append(
                Case(unsettled, [s for s in evidence if (s.page, s.line) not in gold.pointers])
            )
    return [*cases, *(case for case in added if case.evidence)]


def examples(
    cases: Sequence[Case], reading: Reading, ranker: Ranker | None, shown: bool
) -> list[Example]:
    """Graphs for the cases that have evidence. Relevance is kept with the encoder's features."""

    def compute(batch: list[Case]) -> list[list[tuple[int, float]]]:
        claims = [tidy(case.gold.claim.text) for case in batch]
        found = graphs(claims, [case.evidence for case in batch], ranker)
        return [list(zip(g.positions, (s.score for s in g.sentences), strict=True)) for g in found]

    cache = Cache.at_home("features")
    cases = [case for case in cases if case.evidence]
    result = []
    with progress("relevance", "claim", len(cases), shown) as bar:
        for start in range(0, len(cases), _BATCH):
            batch = cases[start : start + _BATCH]
            keys = [_key(case, ranker) for case in batch]
            for (gold, evidence), ranked in zip(
                batch, cache.through(keys, batch, compute), strict=True
            ):
                sentences = tuple(replace(evidence[i], score=score) for i, score in ranked)
                graph = Graph(tidy(gold.claim.text), sentences, tuple(i for i, _ in ranked))
                result.append(Example(graph.as_read(reading), gold.label))
            bar.update(len(batch))
    return result


def _key(case: Case, ranker: Ranker | None) -> str:
    texts = [(sentence.title, sentence.text) for sentence in case.evidence]
    return f"relevance:{digest(1, ranker and ranker.fingerprint, case.gold.claim.text, texts)}"

"""The three stages behind the cache, with their contract enforced."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Sentence, Verdict
from fever_pipeline.core.stages import Explainer, Retriever, Selector, Verifier
from fever_pipeline.formats.record_json import parse_verdict, sentence_json, verdict_json
from fever_pipeline.text.claims import claim_problem
from fever_pipeline.text.normal_forms import tidy

Input = TypeVar("Input")


def retrieve(stage: Retriever, cache: Cache, claims: Sequence[Claim]) -> list[tuple[str, ...]]:
    def work(batch: list[Claim], _: list[None]) -> list[Any]:
        return [list(pages) for pages in stage.retrieve(batch)]

    inputs = [None] * len(claims)
    return list(
        map(tuple, _through(cache, "retrieve", stage.fingerprint, claims, inputs, inputs, work))
    )


def select(
    stage: Selector, cache: Cache, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
) -> list[tuple[Sentence, ...]]:
    def work(batch: list[Claim], its_pages: list[Sequence[str]]) -> list[Any]:
        return [
            list(map(sentence_json, each[:MAX_EVIDENCE])) for each in stage.select(batch, its_pages)
        ]

    rows = _through(cache, "select", stage.fingerprint, claims, pages, pages, work)
    return [tuple(Sentence(**sentence) for sentence in row) for row in rows]


def verify(
    stage: Verifier,
    cache: Cache,
    claims: Sequence[Claim],
    evidence: Sequence[Sequence[Sentence]],
    explain: bool,
) -> list[Verdict]:
    judge = stage.verify
    if explain:
        if not isinstance(stage, Explainer):
            raise FeverError(
                f"{type(stage).__name__} has no `explain` method. Leave out --explain."
            )
        judge = stage.explain

    def work(batch: list[Claim], its_evidence: list[Sequence[Sentence]]) -> list[Any]:
        return [verdict_json(verdict) for verdict in judge(batch, its_evidence)]

    tidied: list[Sequence[Sentence]] = [
        [replace(s, text=tidy(s.text)) for s in sentences] for sentences in evidence
    ]
    keyed = [list(map(sentence_json, sentences)) for sentences in tidied]
    kind = "explain" if explain else "verify"
    return list(
        map(parse_verdict, _through(cache, kind, stage.fingerprint, claims, tidied, keyed, work))
    )


def _through(
    cache: Cache,
    kind: str,
    fingerprint: str,
    claims: Sequence[Claim],
    inputs: Sequence[Input],
    inputs_as_json: Sequence[object],
    work: Callable[[list[Claim], list[Input]], list[Any]],
) -> list[Any]:
    def compute(items: list[tuple[Claim, Input]]) -> list[Any]:
        values = work([claim for claim, _ in items], [given for _, given in items])
        if len(values) != len(items):
            raise FeverError(
                f"The {kind} stage gave {len(values)} results for {len(items)} claims. "
                "It must return one for each, in order."
            )
        return values

    tidied = list(_tidied(claims))
    keys = [
        f"{kind}:{digest(fingerprint, claim.text, given)}"
        for claim, given in zip(tidied, inputs_as_json, strict=True)
    ]
    return cache.through(keys, list(zip(tidied, inputs, strict=True)), compute)


def _tidied(claims: Sequence[Claim]) -> Iterator[Claim]:
    for claim in claims:
        if problem := claim_problem(claim.text):
            raise FeverError(f"Claim {claim.id}: {problem}")
        yield Claim(claim.id, tidy(claim.text))

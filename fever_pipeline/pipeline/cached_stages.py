"""The three stages behind the cache, with their contract enforced."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, Generic, TypeVar

from fever_pipeline.core.batching import as_list
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Sentence, Verdict
from fever_pipeline.core.stages import Explainer, Retriever, Selector, Verifier
from fever_pipeline.corpus.pages import PageSource
from fever_pipeline.formats.record_json import (
    parse_verdict,
    sentence_json,
    stored_verdict_json,
)
from fever_pipeline.text.claims import claim_problem
from fever_pipeline.text.normal_forms import tidy

Input = TypeVar("Input")
Worker = TypeVar("Worker", Retriever, Selector, Verifier)


class Stage(Generic[Worker]):
    """A stage's `worker`, with the `corpus` and the `load` method of a plug-in that has them."""

    def __init__(
        self,
        worker: Worker,
        corpus: PageSource | None = None,
        load: Callable[[], object] | None = None,
    ) -> None:
        self.worker: Worker = worker
        self.corpus = corpus
        self._load = load

    @property
    def fingerprint(self) -> str:
        own = self.worker.fingerprint
        return digest(own, self.corpus.fingerprint) if self.corpus else own

    def loaded(self) -> Worker:
        if self._load:
            self._load()
            self._load = None
        return self.worker


def retrieve(
    stage: Stage[Retriever], cache: Cache, claims: Sequence[Claim]
) -> list[tuple[str, ...]]:
    def work(batch: list[Claim], _: list[None]) -> list[Any]:
        return [as_list(pages) for pages in stage.loaded().retrieve(batch)]

    inputs = [None] * len(claims)
    return list(
        map(tuple, _through(cache, "retrieve", stage.fingerprint, claims, inputs, inputs, work))
    )


def select(
    stage: Stage[Selector],
    cache: Cache,
    claims: Sequence[Claim],
    pages: Sequence[Sequence[str]],
    limit: int = MAX_EVIDENCE,
) -> list[tuple[Sentence, ...]]:
    def work(batch: list[Claim], its_pages: list[Sequence[str]]) -> list[Any]:
        found = stage.loaded().select(batch, its_pages)
        return [list(map(sentence_json, each[:limit])) for each in found]

    rows = _through(cache, "select", stage.fingerprint, claims, pages, pages, work)
    return [tuple(Sentence(**sentence) for sentence in row) for row in rows]


def verify(
    stage: Stage[Verifier],
    cache: Cache,
    claims: Sequence[Claim],
    evidence: Sequence[Sequence[Sentence]],
    explain: bool,
) -> list[Verdict]:
    if explain and not isinstance(stage.worker, Explainer):
        raise FeverError(
            f"{type(stage.worker).__name__} has no `explain` method. Leave out --explain."
        )
    kind = "explain" if explain else "verify"

    def work(batch: list[Claim], its_evidence: list[Sequence[Sentence]]) -> list[Any]:
        return list(map(stored_verdict_json, getattr(stage.loaded(), kind)(batch, its_evidence)))

    tidied: list[Sequence[Sentence]] = [
        [replace(s, text=tidy(s.text), deciding=None) for s in sentences] for sentences in evidence
    ]
    keyed = [list(map(sentence_json, sentences)) for sentences in tidied]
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

    if len(inputs) != len(claims):
        raise FeverError(
            f"There are {len(claims)} claims, and input to the {kind} stage for {len(inputs)}. "
            "Give a list for each claim."
        )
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

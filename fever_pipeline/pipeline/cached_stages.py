"""The three stages behind the cache, with their contract enforced."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from typing import Any, Generic, TypeVar

from fever_pipeline.core.batching import as_list
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Sentence, Verdict
from fever_pipeline.core.stages import Explainer, Retriever, Selector, Verifier
from fever_pipeline.corpus.pages import PageSource
from fever_pipeline.formats.schema import SENTENCES, CachedVerdict
from fever_pipeline.text.claims import claim_problem, has_half_a_character
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.verification.calibration import Blend

Input = TypeVar("Input")
Implementation = TypeVar("Implementation", Retriever, Selector, Verifier)


class Stage(Generic[Implementation]):
    """`corpus` is that which a plug-in was given. `load` loads the models, and is called before the
    first batch unless the stage `loads_itself` as it needs to. One that `runs_ahead` may work in
    another thread, while the next stage has the batch before. A verifier may wrap a model that
    never `explains`, or that `has_two_labels` and so cannot tell refuted from uncovered. Its
    `blend` joins its verdicts with those of one other model."""

    explains = True
    has_two_labels = False
    blend: Blend | None = None

    def __init__(
        self,
        implementation: Implementation,
        corpus: PageSource | None = None,
        load: Callable[[], object] | None = None,
        runs_ahead: bool = False,
        loads_itself: bool = False,
    ) -> None:
        self.implementation: Implementation = implementation
        self.corpus = corpus
        self.runs_ahead = runs_ahead
        self._load = load
        self._loads_itself = loads_itself

    @property
    def fingerprint(self) -> str:
        own = self.implementation.fingerprint
        return digest(own, self.corpus.fingerprint) if self.corpus else own

    @property
    def can_explain(self) -> bool:
        return self.explains and isinstance(self.implementation, Explainer)

    def load(self) -> None:
        if self._load:
            self._load()
            self._load = None

    def ready(self) -> Implementation:
        if not self._loads_itself:
            self.load()
        return self.implementation


def retrieve(
    stage: Stage[Retriever], cache: Cache, claims: Sequence[Claim]
) -> list[tuple[str, ...]]:
    def work(batch: list[Claim], _: list[None]) -> list[Any]:
        return [as_list(pages) for pages in stage.ready().retrieve(batch)]

    inputs = [None] * len(claims)
    found = _cached_results(cache, "retrieve", stage.fingerprint, claims, inputs, inputs, work)
    return list(map(tuple, found))


def select(
    stage: Stage[Selector],
    cache: Cache,
    claims: Sequence[Claim],
    pages: Sequence[Sequence[str]],
    limit: int = MAX_EVIDENCE,
) -> list[tuple[Sentence, ...]]:
    def work(batch: list[Claim], its_pages: list[Sequence[str]]) -> list[Any]:
        return [_as_json(each[:limit]) for each in stage.ready().select(batch, its_pages)]

    rows = _cached_results(cache, "select", stage.fingerprint, claims, pages, pages, work)
    return [tuple(SENTENCES.validate_python(row)) for row in rows]


def verify(
    stage: Stage[Verifier],
    cache: Cache,
    claims: Sequence[Claim],
    evidence: Sequence[Sequence[Sentence]],
    explain: bool,
) -> list[Verdict]:
    """Their marks are of the tidied texts, until they are `pointed`."""
    if explain and not stage.can_explain:
        raise FeverError("This verifier has no `explain` method. Leave out --explain.")
    kind = "explain" if explain else "verify"

    def work(batch: list[Claim], its_evidence: list[Sequence[Sentence]]) -> list[Any]:
        verdicts = getattr(stage.ready(), kind)(batch, its_evidence)
        return [CachedVerdict.of_verdict(each, deciding=each.deciding).row() for each in verdicts]

    tidied: list[Sequence[Sentence]] = [
        [replace(s, text=tidy(s.text), deciding=None) for s in sentences] for sentences in evidence
    ]
    keyed = list(map(_as_json, tidied))
    rows = _cached_results(cache, kind, stage.fingerprint, claims, tidied, keyed, work)
    return [CachedVerdict.model_validate(row).verdict() for row in rows]


def _as_json(sentences: Sequence[Sentence]) -> Any:
    return SENTENCES.dump_python(list(sentences), mode="json", warnings=False)


def _cached_results(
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
    tidied = list(map(_tidied, claims))
    keys = [
        f"{kind}:{digest(fingerprint, _as_key(claim), given)}"
        for claim, given in zip(tidied, inputs_as_json, strict=True)
    ]
    return cache.get_or_compute(keys, list(zip(tidied, inputs, strict=True)), compute)


def _as_key(claim: Claim) -> object:
    return [claim.text, asdict(claim.setting)] if claim.setting else claim.text


def _tidied(claim: Claim) -> Claim:
    if problem := claim_problem(claim.text):
        raise FeverError(f"Claim {claim.id}: {problem}")
    if has_half_a_character(claim.setting.question):
        raise FeverError(
            f"Claim {claim.id}: the question holds bytes that are not text. Retype it."
        )
    setting = replace(claim.setting, question=tidy(claim.setting.question))
    return Claim(claim.id, tidy(claim.text), setting)

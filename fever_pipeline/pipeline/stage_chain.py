"""The three stages in a row, behind one cache. Commands, workers and the server all run on this."""

import copy
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from itertools import groupby, islice, tee
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from fever_pipeline.answers.quotations import has_quotation, with_quotations_checked
from fever_pipeline.core.batching import batched
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import (
    Answer,
    Claim,
    Result,
    Sentence,
    TextResult,
    Verdict,
    with_deciding,
)
from fever_pipeline.core.stages import Retriever, RiskModel, Selector
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.pages import Page, is_fevers_corpus
from fever_pipeline.corpus.query import Query
from fever_pipeline.corpus.wiki.settings import Wiki
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline import cached_stages
from fever_pipeline.pipeline.cached_stages import Stage
from fever_pipeline.pipeline.choices import Choices
from fever_pipeline.pipeline.looks import Looks
from fever_pipeline.pipeline.presets import PRESETS
from fever_pipeline.pipeline.stage_builder import StageBuilder
from fever_pipeline.selection.context import CONTEXT_EVIDENCE, ContextSelector
from fever_pipeline.verification.calibration import worst_doubt

if TYPE_CHECKING:
    from fever_pipeline.answers.assertions import Assertions
    from fever_pipeline.answers.check import Check
    from fever_pipeline.answers.finish import Rules


class _Found(NamedTuple):
    query: Query
    pages: tuple[str, ...]
    evidence: tuple[Sentence, ...]


class StageChain:
    """A `runtime` takes the place of the one that the choices name."""

    def __init__(self, choices: Choices, runtime: Runtime | None = None) -> None:
        self._choices = choices
        self._cache = Cache.at_home() if choices.cache else Cache(None)
        self._context_cache = self._cache if choices.cache_contexts else Cache(None)
        self.builder = StageBuilder(
            None if choices.index is None else Path(choices.index),
            Wiki(choices.wiki) if isinstance(choices.wiki, str) else choices.wiki,
            choices.preset,
            runtime or Runtime(choices.device, choices.runtime),
            self._cache,
        )
        if choices.device != "auto":
            self.builder.runtime.torch_device()

    @cached_property
    def looks(self) -> Looks:
        return Looks(self._choices, self.builder)

    @property
    def can_explain(self) -> bool:
        return self.looks.first.can_explain

    @property
    def fingerprint(self) -> str:
        """Of the corpus and all the models."""
        return digest(
            self._retriever.fingerprint, self._selector.fingerprint, self.answers_fingerprint
        )

    @property
    def answers_fingerprint(self) -> str:
        """Of all the models that judge an answer against its context."""
        models = [self._assertions.fingerprint, self._context_ranker.fingerprint]
        return digest(models + self.looks.fingerprints)

    def load(self) -> None:
        self._retriever.load()
        self._selector.load()
        self.looks.load()
        self._assertions.load()

    def reopened(self) -> "StageChain":
        """Over the index as it is now, with the models that are already loaded."""
        chain = copy.copy(self)
        chain.builder = replace(self.builder)
        for name in ("_retriever", "_selector", *["looks"] * self.looks.read_corpus):
            vars(chain).pop(name, None)
        chain.load()
        return chain

    def retrieve(self, claims: Sequence[Claim]) -> list[tuple[str, ...]]:
        return cached_stages.retrieve(self._retriever, self._cache, claims)

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> list[tuple[Sentence, ...]]:
        return cached_stages.select(self._selector, self._cache, claims, pages)

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]], explain: bool = False
    ) -> list[Verdict]:
        return self.looks.verdicts(self._cache, claims, evidence, explain)

    def results(self, queries: Iterable[Query], explain: bool = False) -> Iterator[Result]:
        """A lazy stream, in order. Queries share batches whatever their contexts."""
        for batch in self._batches_found(queries):
            for is_own, found in groupby(batch, lambda each: each.query.context is not None):
                yield from self._judged(list(found), is_own, explain)

    def with_evidence(self, queries: Sequence[Query]) -> list[Query]:
        """Those that have a context get their evidence from it. Any thread may do this."""
        selected: list[Query] = []
        for context, group in groupby(queries, lambda q: None if q.evidence else q.context):
            own = list(group)
            if context is None:
                selected += own
                continue
            stage: Stage[Selector] = Stage(ContextSelector(context, self._context_ranker))
            claims, no_pages = [each.claim for each in own], [()] * len(own)
            found = cached_stages.select(
                stage, self._context_cache, claims, no_pages, CONTEXT_EVIDENCE
            )
            selected += (q._replace(evidence=each) for q, each in zip(own, found, strict=True))
        return selected

    def start_check(
        self, answer: Answer, rules: "Rules | None" = None, context: ContextPages | None = None
    ) -> "Check":
        """`context` is the answer's own, if that has been read already."""
        from fever_pipeline.answers.check import Check
        from fever_pipeline.answers.finish import Rules
        from fever_pipeline.answers.plan import plan

        if context is None and answer.context is not None:
            context = ContextPages(answer.context, answer=answer)
        verifier = self.looks.first.implementation
        return Check(
            plan(answer, self._assertions, PRESETS[self.builder.preset].reads_any_language),
            context,
            context.name if context else self.builder.corpus_name,
            verifier.risk if isinstance(verifier, RiskModel) else worst_doubt,
            rules or Rules(),
        )

    def check_texts(
        self, answers: Iterable[Answer], rules: "Rules | None" = None, explain: bool = False
    ) -> Iterator[TextResult]:
        checks, ahead = tee(self.start_check(answer, rules) for answer in answers)
        results = self.results((query for check in ahead for query in check.queries), explain)
        for check in checks:
            check.add(islice(results, len(check.queries)))
            yield check.result()

    def passages(
        self, results: Iterable[Result], context: ContextPages | None
    ) -> Mapping[str, Page]:
        """The pages that the evidence stands in. A plug-in's may be in no corpus."""
        ids = list(dict.fromkeys(s.page for result in results for s in result.evidence if s.page))
        return {page.id: page for page in (context or self.builder.corpus).existing(ids)}

    def _batches_found(self, queries: Iterable[Query]) -> Iterator[list[_Found]]:
        """Over a local index, the evidence is found one batch ahead of the verifier."""
        with ThreadPoolExecutor(1) as pool:
            ahead = None
            for batch in batched(queries, self.builder.runtime.claims_per_batch):
                runs_ahead = all(each.context is None for each in batch) and self._runs_ahead
                started = pool.submit(self._found, batch) if runs_ahead else None
                if ahead:
                    yield ahead.result()
                if (ahead := started) is None:
                    yield self._found(batch)
            if ahead:
                yield ahead.result()

    @property
    def _runs_ahead(self) -> bool:
        """Other stages may be bound to their thread, or too slow to wait for after Ctrl-C."""
        may_overlap = self.builder.runtime.overlaps_stages
        return may_overlap and self._retriever.runs_ahead and self._selector.runs_ahead

    def _found(self, batch: list[Query]) -> list[_Found]:
        in_corpus = self._found_in_corpus([each for each in batch if each.context is None])
        return [
            next(in_corpus)
            if each.evidence is None
            else _Found(each, tuple(dict.fromkeys(s.page for s in each.evidence)), each.evidence)
            for each in self.with_evidence(batch)
        ]

    def _found_in_corpus(self, queries: list[Query]) -> Iterator[_Found]:
        if not queries:
            return iter(())
        claims = [each.claim for each in queries]
        pages = list(map(self._without_own_file, queries, self.retrieve(claims)))
        return map(_Found, queries, pages, self.select(claims, pages))

    def _without_own_file(self, query: Query, pages: tuple[str, ...]) -> tuple[str, ...]:
        if query.own_file is None or self.builder.index is None:
            return pages
        path, known = os.path.realpath(query.own_file), self.builder.local_index.existing(pages)
        own = {each.id for each in known if each.source and os.path.realpath(each.source) == path}
        return tuple(page for page in pages if page not in own)

    def _judged(self, found: list[_Found], is_own_context: bool, explain: bool) -> Iterator[Result]:
        cache = self._context_cache if is_own_context else self._cache
        claims, evidence = [each.query.claim for each in found], [each.evidence for each in found]
        verdicts = self.looks.verdicts(cache, claims, evidence, explain)
        for (query, pages, sentences), verdict in zip(found, verdicts, strict=True):
            result = Result(query.claim, pages, with_deciding(sentences, verdict), verdict)
            if has_quotation(query.claim.text) and not is_fevers_corpus(sentences):
                result = with_quotations_checked(result, self._read_around(result, query.context))
            yield query.context.placed_result(result).deciding_first() if query.context else result

    def _read_around(self, result: Result, context: ContextPages | None) -> list[Sentence]:
        pages = self.passages([result], context)
        whole = [page.sentence(line) for page in pages.values() for line in page.lines]
        whole += (each for each in result.evidence if each.page not in pages)
        return list(map(context.placed, whole)) if context else whole

    @cached_property
    def _assertions(self) -> "Assertions":
        from fever_pipeline.answers.assertions import Assertions

        return Assertions(self.builder.runtime)

    @cached_property
    def _context_ranker(self) -> Ranker:
        return self.builder.context_ranker(self._choices.selector)

    @cached_property
    def _retriever(self) -> Stage[Retriever]:
        return self.builder.retriever(self._choices.retriever)

    @cached_property
    def _selector(self) -> Stage[Selector]:
        return self.builder.selector(self._choices.selector)

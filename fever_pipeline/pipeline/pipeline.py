"""The three stages in a row, behind one cache."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from fever_pipeline.core.batching import as_list, batched
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.records import Claim, Result, Sentence, TextResult, Verdict, with_deciding
from fever_pipeline.core.stages import Explainer, Retriever, Selector, Verifier
from fever_pipeline.corpus.context import Context, ContextPages
from fever_pipeline.corpus.wiki.settings import Wiki
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline import cached_stages
from fever_pipeline.pipeline.cached_stages import Stage
from fever_pipeline.pipeline.plug_ins import Factory
from fever_pipeline.pipeline.stage_builder import StageBuilder
from fever_pipeline.retrieval.linker import LinkingRetriever
from fever_pipeline.selection.context import CONTEXT_EVIDENCE, ContextSelector
from fever_pipeline.selection.selector import RankingSelector
from fever_pipeline.verification.verifier import HgrgaVerifier

Claims = str | Claim | Iterable[str | Claim]
_Found = tuple[list[Claim], list[tuple[str, ...]], list[tuple[Sentence, ...]]]


def _numbered(claims: Claims) -> Iterator[Claim]:
    several = [claims] if isinstance(claims, str | Claim) else claims
    return (c if isinstance(c, Claim) else Claim(n, c) for n, c in enumerate(several, 1))


class Pipeline:
    """Checks claims against an index, a wiki, or with neither the built-in demo corpus.

    A stage is a built-in name, a model folder or hub repository, `module:factory`, or an object.
    Wherever a list is expected, a bare string is one item.
    Models load when first needed. Faults that a user can mend raise `FeverError`.
    """

    def __init__(
        self,
        index: str | Path | None = None,
        *,
        wiki: str | Wiki | None = None,
        retriever: str | Retriever | Factory = "linker",
        selector: str | Path | Selector | Factory = "bert",
        verifier: str | Path | Verifier | Factory = "hgrga",
        preset: str = "default",
        device: str = "auto",
        runtime: str = "int8",
        cache: bool = True,
    ) -> None:
        self._cache = Cache.at_home() if cache else Cache(None)
        self._builder = StageBuilder(
            None if index is None else Path(index),
            Wiki(wiki) if isinstance(wiki, str) else wiki,
            preset,
            Runtime(device, runtime),
            self._cache,
        )
        self._chosen_retriever = retriever
        self._chosen_selector = selector
        self._chosen_verifier = verifier
        if device != "auto":
            self._builder.runtime.torch_device()

    @property
    def corpus_name(self) -> str:
        """What verdicts are according to, in words."""
        return self._builder.corpus_name

    @property
    def can_explain(self) -> bool:
        return isinstance(self._verifier.worker, Explainer)

    def load(self) -> None:
        """Load the stages and their models now, rather than at the first claim."""
        for stage in (self._retriever, self._selector, self._verifier):
            if isinstance(worker := stage.loaded(), RankingSelector | HgrgaVerifier):
                worker.load()

    def check(self, claim: str, *, explain: bool = False, context: Context | None = None) -> Result:
        return next(self.run([claim], explain=explain, context=context))

    def check_text(
        self,
        text: str,
        context: Context | None = None,
        *,
        explain: bool = False,
        threshold: float | None = None,
    ) -> TextResult:
        """Check each statement of a text. With a `threshold`, one is SUPPORTS when the
        probability of that is at least so high."""
        from fever_pipeline.pipeline import texts

        found = texts.pieces(text)
        claims = [piece.claim for piece in found if piece.claim]
        results = list(self.run(claims, explain=explain, context=context)) if claims else []
        return texts.text_result(text, found, results, threshold)

    def run(
        self, claims: Claims, *, explain: bool = False, context: Context | None = None
    ) -> Iterator[Result]:
        """Stream results in the order of the claims. Strings are given ids from 1.

        A `context` takes the corpus's place: a string, a list of strings or of {"title", "text"},
        or the `Path`s of files.
        """
        return self._results(claims, explain, None if context is None else ContextPages(context))

    def retrieve(self, claims: Claims) -> list[tuple[str, ...]]:
        return cached_stages.retrieve(self._retriever, self._cache, list(_numbered(claims)))

    def select(self, claims: Claims, pages: Sequence[Sequence[str]]) -> list[tuple[Sentence, ...]]:
        ids = [as_list(its_pages) for its_pages in as_list(pages)]
        return cached_stages.select(self._selector, self._cache, list(_numbered(claims)), ids)

    def verify(
        self,
        claims: Claims,
        evidence: Sequence[Sequence[Sentence | str] | Sentence],
        *,
        explain: bool = False,
    ) -> list[Verdict]:
        """Evidence may be your own sentences, as strings."""
        sentences = [
            [
                s if isinstance(s, Sentence) else Sentence("", line, s)
                for line, s in enumerate(as_list(given, Sentence))
            ]
            for given in as_list(evidence)
        ]
        listed = list(_numbered(claims))
        return cached_stages.verify(self._verifier, self._cache, listed, sentences, explain)

    def _results(
        self, claims: Claims, explain: bool, context: ContextPages | None
    ) -> Iterator[Result]:
        batches = batched(_numbered(claims), self._builder.runtime.claims_per_batch)
        found = self._in_corpus(batches) if context is None else self._in_context(batches, context)
        for batch, pages, evidence in found:
            verdicts = self.verify(batch, evidence, explain=explain)
            yield from map(Result, batch, pages, map(with_deciding, evidence, verdicts), verdicts)

    def _in_corpus(self, batches: Iterator[list[Claim]]) -> Iterator[_Found]:
        """Over a local index, find the evidence one batch ahead of the verifier."""

        def find(batch: list[Claim]) -> _Found:
            pages = self.retrieve(batch)
            return batch, pages, self.select(batch, pages)

        # Other stages may be bound to their thread, or too slow to wait for after Ctrl-C.
        if not (
            isinstance(self._retriever.worker, LinkingRetriever)
            and isinstance(self._selector.worker, RankingSelector)
            and self._builder.runtime.overlaps_stages
        ):
            yield from map(find, batches)
            return
        with ThreadPoolExecutor(1) as pool:
            started = (pool.submit(find, batch) for batch in batches)
            current = next(started, None)
            while current:
                following = next(started, None)
                yield current.result()
                current = following

    def _in_context(
        self, batches: Iterator[list[Claim]], context: ContextPages
    ) -> Iterator[_Found]:
        selector: Stage[Selector] = Stage(ContextSelector(context, self._context_ranker))
        for batch in batches:
            evidence = cached_stages.select(
                selector, self._cache, batch, [()] * len(batch), CONTEXT_EVIDENCE
            )
            yield batch, [tuple(dict.fromkeys(s.page for s in each)) for each in evidence], evidence

    @cached_property
    def _context_ranker(self) -> Ranker:
        return self._builder.context_ranker(self._chosen_selector)

    @cached_property
    def _retriever(self) -> Stage[Retriever]:
        return self._builder.retriever(self._chosen_retriever)

    @cached_property
    def _selector(self) -> Stage[Selector]:
        return self._builder.selector(self._chosen_selector)

    @cached_property
    def _verifier(self) -> Stage[Verifier]:
        return self._builder.verifier(self._chosen_verifier)

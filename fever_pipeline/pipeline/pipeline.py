"""The three stages in a row, behind one cache."""

from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

from fever_pipeline.core.batching import batched
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.records import Claim, Result, Sentence, Verdict
from fever_pipeline.core.stages import Explainer, Retriever, Selector, Verifier
from fever_pipeline.corpus.wiki.settings import Wiki
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline import cached_stages
from fever_pipeline.pipeline.stage_builder import StageBuilder
from fever_pipeline.retrieval.linker import LinkingRetriever
from fever_pipeline.selection.selector import RankingSelector
from fever_pipeline.verification.verifier import HgrgaVerifier


class Pipeline:
    """Checks claims against an index, a wiki, or with neither the built-in demo corpus.

    A stage is a built-in name, a model folder or hub repository, `module:factory`, or an object.
    Models load when first needed. Faults that a user can mend raise `FeverError`.
    """

    def __init__(
        self,
        index: str | Path | None = None,
        *,
        wiki: str | Wiki | None = None,
        retriever: str | Retriever = "linker",
        selector: str | Path | Selector = "bert",
        verifier: str | Path | Verifier = "hgrga",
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
        return isinstance(self._verifier, Explainer)

    def load(self) -> None:
        """Load the stages and their models now, rather than at the first claim."""
        for stage in (self._retriever, self._selector, self._verifier):
            if isinstance(stage, RankingSelector | HgrgaVerifier):
                stage.load()

    def check(self, claim: str, *, explain: bool = False) -> Result:
        return next(self.run([claim], explain=explain))

    def run(self, claims: Iterable[str | Claim], *, explain: bool = False) -> Iterator[Result]:
        """Stream results in the order of the claims. Strings are given ids from 1."""
        numbered = (c if isinstance(c, Claim) else Claim(n, c) for n, c in enumerate(claims, 1))
        for batch, pages in self._retrieved(
            batched(numbered, self._builder.runtime.claims_per_batch)
        ):
            evidence = self.select(batch, pages)
            verdicts = self.verify(batch, evidence, explain=explain)
            yield from map(Result, batch, pages, evidence, verdicts)

    def retrieve(self, claims: Sequence[Claim]) -> list[tuple[str, ...]]:
        return cached_stages.retrieve(self._retriever, self._cache, claims)

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> list[tuple[Sentence, ...]]:
        return cached_stages.select(self._selector, self._cache, claims, pages)

    def verify(
        self,
        claims: Sequence[Claim],
        evidence: Sequence[Sequence[Sentence | str]],
        *,
        explain: bool = False,
    ) -> list[Verdict]:
        """Evidence may be your own sentences, as strings."""
        sentences = [
            [
                s if isinstance(s, Sentence) else Sentence("", line, s)
                for line, s in enumerate(given)
            ]
            for given in evidence
        ]
        return cached_stages.verify(self._verifier, self._cache, claims, sentences, explain)

    def _retrieved(
        self, batches: Iterator[list[Claim]]
    ) -> Iterator[tuple[list[Claim], list[tuple[str, ...]]]]:
        """Search a local index one batch ahead, while the models work."""
        # Other retrievers may be bound to their thread, or too slow to wait for after Ctrl-C.
        if not isinstance(self._retriever, LinkingRetriever):
            yield from ((batch, self.retrieve(batch)) for batch in batches)
            return
        with ThreadPoolExecutor(1) as pool:
            started = ((batch, pool.submit(self.retrieve, batch)) for batch in batches)
            current = next(started, None)
            while current:
                following = next(started, None)
                yield current[0], current[1].result()
                current = following

    @cached_property
    def _retriever(self) -> Retriever:
        return self._builder.retriever(self._chosen_retriever)

    @cached_property
    def _selector(self) -> Selector:
        return self._builder.selector(self._chosen_selector)

    @cached_property
    def _verifier(self) -> Verifier:
        return self._builder.verifier(self._chosen_verifier)

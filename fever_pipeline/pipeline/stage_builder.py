"""Builds the three stages from their names and the shared settings."""

import logging
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from fever_pipeline.core.cache import Cache
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.stages import Retriever, Selector, Verifier
from fever_pipeline.corpus.demo import demo_index
from fever_pipeline.corpus.index import Index
from fever_pipeline.corpus.pages import PageSource
from fever_pipeline.corpus.wiki.settings import Wiki
from fever_pipeline.models.folder import ModelFolder
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline.cached_stages import Stage
from fever_pipeline.pipeline.plug_ins import Factory, is_plug_in, plug_in
from fever_pipeline.pipeline.presets import PRESETS, verifier_name
from fever_pipeline.pipeline.verifiers import (
    Uncalibrated,
    VerifierOptions,
    uncalibrated,
    verifier_stage,
)
from fever_pipeline.retrieval.linker import LinkingRetriever
from fever_pipeline.selection.selector import RankingSelector
from fever_pipeline.verification.reading import Pruning

if TYPE_CHECKING:
    from fever_pipeline.corpus.wiki.corpus import WikiCorpus

_log = logging.getLogger(__name__)
_NO_OPTIONS = VerifierOptions()


@dataclass(frozen=True)
class StageBuilder:
    index: Path | None
    wiki: Wiki | None
    preset: str
    runtime: Runtime
    cache: Cache

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise FeverError(
                f"There is no preset {self.preset!r}. Choose from {', '.join(PRESETS)}."
            )

    @property
    def corpus_name(self) -> str:
        if self.index:
            return f"the index {self.index.resolve().name}"
        return f"the wiki at {self.wiki.host}" if self.wiki else "the built-in demo corpus"

    @cached_property
    def local_index(self) -> Index:
        if self.index:
            index = Index(self.index)
            if index.format == 1 and not index.store.as_read(1).tokenised:
                _log.info(
                    "%s is an index of format 1. Indexing again reads documents better.", self.index
                )
            return index
        _log.info("Using the built-in demo corpus. Pass --index or --wiki to check against more.")
        return demo_index()

    @cached_property
    def live_wiki(self) -> "WikiCorpus":
        from fever_pipeline.corpus.wiki.client import MediaWiki
        from fever_pipeline.corpus.wiki.corpus import WikiCorpus

        if self.wiki is None:
            raise FeverError(
                "The athene retriever searches a wiki. Add --wiki en, or --wiki API_URL."
            )
        return WikiCorpus(MediaWiki(self.wiki, self.cache), self.cache)

    @property
    def corpus(self) -> PageSource:
        return self.live_wiki if self.wiki and not self.index else self.local_index

    def retriever(self, choice: str | Retriever | Factory) -> Stage[Retriever]:
        index = self.local_index if self.index else None
        if choice == "linker" and not self.wiki:
            return Stage(LinkingRetriever(self.local_index), runs_ahead=True)
        if choice == "linker":
            from fever_pipeline.retrieval.wiki_linker import WikiLinker

            return Stage(WikiLinker(self.live_wiki, index))
        if choice == "athene":
            from fever_pipeline.retrieval.athene import AtheneRetriever

            return Stage(AtheneRetriever(self.live_wiki, index))
        if isinstance(choice, str) and not is_plug_in(choice):
            raise FeverError(
                f"There is no retriever {choice!r}. Use linker, athene or module:factory."
            )
        return plug_in(choice, Retriever, lambda: self.corpus)

    def selector(self, choice: str | Path | Selector | Factory) -> Stage[Selector]:
        if isinstance(choice, str | Path) and not is_plug_in(choice):
            is_fevers = isinstance(self.corpus, Index) and self.corpus.is_fevers
            ranker = self._fever_ranker if is_fevers and choice == "bert" else self._ranker(choice)
            sizes = PRESETS[self.preset].sizes
            if choice != "bert":  # Another ranker's scores are on a scale of their own.
                sizes = replace(sizes, ranked_first=None)
            selector = RankingSelector(self.corpus, ranker, sizes)
            return Stage(selector, load=selector.load, runs_ahead=True, loads_itself=True)
        return plug_in(choice, Selector, lambda: self.corpus)

    def context_ranker(self, choice: str | Path | Selector | Factory) -> Ranker:
        """A plug-in selects from the corpus, so for a context the shipped ranker stands in."""
        model = choice if isinstance(choice, str | Path) and not is_plug_in(choice) else "bert"
        return self._ranker(model)

    def verifier(
        self, choice: str | Path | Verifier | Factory, options: VerifierOptions = _NO_OPTIONS
    ) -> Stage[Verifier]:
        if not isinstance(choice, str | Path) or is_plug_in(choice):
            return plug_in(choice, Verifier, lambda: self.corpus)
        return verifier_stage(self._verifier_name(choice), options, self.runtime, self._pruning)

    def uncalibrated_verifier(self, choice: str | Path, options: VerifierOptions) -> Uncalibrated:
        return uncalibrated(self._verifier_name(choice), options, self.runtime, self._pruning)

    def _verifier_name(self, choice: str | Path) -> str | Path:
        return PRESETS[self.preset].verifier if choice == "hgrga" else verifier_name(choice)

    @property
    def _pruning(self) -> Pruning:
        return Pruning(self._fever_ranker, PRESETS[self.preset].cutoff)

    @cached_property
    def _fever_ranker(self) -> Ranker:
        return self._ranker(PRESETS[self.preset].fever_selector)

    def _ranker(self, choice: str | Path) -> Ranker:
        return Ranker.shared(selector_model(choice, self.preset), self.runtime)


def selector_model(choice: str | Path, preset: str = "default") -> ModelFolder | None:
    if choice == "untrained":
        return None
    return ModelFolder.open(PRESETS[preset].selector if choice == "bert" else choice, "selector")

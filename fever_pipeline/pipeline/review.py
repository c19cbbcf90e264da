"""A pipeline for people who read the evidence: results come with the passages around it."""

import copy
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from fever_pipeline.core.cache import Cache
from fever_pipeline.core.records import Claim, Result
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.index import MANIFEST, Index
from fever_pipeline.corpus.pages import Page
from fever_pipeline.pipeline.pipeline import Claims, Pipeline


def results(
    pipeline: Pipeline, claims: Claims, explain: bool, context: ContextPages | None
) -> Iterator[Result]:
    """`Pipeline.run`, for a context that the caller keeps."""
    return pipeline._results(claims, explain, context)


def passages(
    pipeline: Pipeline, found: Iterable[Result], context: ContextPages | None
) -> Mapping[str, Page]:
    """The pages that the evidence stands in. A plug-in's may be in no corpus."""
    ids = list(dict.fromkeys(s.page for result in found for s in result.evidence if s.page))
    return {page.id: page for page in (context or pipeline._builder.corpus).existing(ids)}


class ServedPipeline:
    """A pipeline that outlives its index, and stores nothing of a request's own sources."""

    def __init__(self, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
        self._stamp = self._index_stamp()
        self._lock = threading.Lock()
        # Its copies share what it has built.
        self._ranker = pipeline._context_ranker
        pipeline.load()

    @property
    def current(self) -> Pipeline:
        """The pipeline over the index as it is now, with the models that are already loaded."""
        with self._lock:
            if (stamp := self._index_stamp()) != self._stamp:
                reopened = copy.copy(self._pipeline)
                reopened._builder = replace(reopened._builder)
                for stage in ("_retriever", "_selector", "_verifier"):
                    if stage != "_verifier" or reopened._verifier.corpus:
                        delattr(reopened, stage)
                reopened.load()
                self._pipeline, self._stamp = reopened, stamp
            return self._pipeline

    @property
    def index(self) -> Index | None:
        """None for a live wiki."""
        corpus = self.current._builder.corpus
        return corpus if isinstance(corpus, Index) else None

    @property
    def is_demo(self) -> bool:
        return not (self._pipeline._builder.index or self._pipeline._builder.wiki)

    def run(
        self, claims: Sequence[Claim], explain: bool, context: ContextPages | None
    ) -> list[Result]:
        pipeline = self.current
        if context:
            pipeline = copy.copy(pipeline)
            pipeline._cache = Cache(None)
        return list(results(pipeline, claims, explain, context))

    def _index_stamp(self) -> bytes | None:
        folder = self._pipeline._builder.index
        return (
            (folder / MANIFEST).read_bytes() if folder and (folder / MANIFEST).is_file() else None
        )

"""The stages of a server, which outlives its index."""

import threading

from fever_pipeline.corpus.index import MANIFEST, Index
from fever_pipeline.pipeline.stage_chain import StageChain


class Served:
    def __init__(self, chain: StageChain) -> None:
        self._chain = chain
        self._stamp = self._index_stamp()
        self._lock = threading.Lock()
        chain.load()

    @property
    def current(self) -> StageChain:
        """The stages over the index as it is now."""
        with self._lock:
            if (stamp := self._index_stamp()) != self._stamp:
                self._chain, self._stamp = self._chain.reopened(), stamp
            return self._chain

    @property
    def index(self) -> Index | None:
        """None for a live wiki."""
        corpus = self.current.builder.corpus
        return corpus if isinstance(corpus, Index) else None

    @property
    def is_demo(self) -> bool:
        return not (self._chain.builder.index or self._chain.builder.wiki)

    def _index_stamp(self) -> bytes | None:
        folder = self._chain.builder.index
        return (
            (folder / MANIFEST).read_bytes() if folder and (folder / MANIFEST).is_file() else None
        )

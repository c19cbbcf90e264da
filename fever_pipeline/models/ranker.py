"""The BERT cross-encoder that scores a sentence against a claim."""

import threading
from collections.abc import Sequence
from functools import cached_property
from weakref import WeakValueDictionary

import numpy as np
from cachetools import LRUCache

from fever_pipeline.core.digest import digest
from fever_pipeline.models.array_layers import linear
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.folder import ModelFolder, Tensors
from fever_pipeline.models.rank_layer import PRETRAINED_SCORE_SCALE, pretrained_rank_layer
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import MINILM, EncoderSpec, Pair

_REMEMBERED_SCORES = 10_000
_in_use: "WeakValueDictionary[str, Ranker]" = WeakValueDictionary()


class Ranker:
    """A trained selector's model, or without a folder MiniLM as it was published.

    Recent scores are kept, because the verifier asks for those that the selector just had.
    """

    def __init__(self, model: ModelFolder | None, runtime: Runtime) -> None:
        self.model = model
        self._runtime = runtime
        self._spec = model.encoder if model else EncoderSpec.pinned(MINILM, claim_first=True)
        weights = model.fingerprint if model else self._spec.fingerprint
        self.fingerprint = digest(weights, runtime.fingerprint)
        self._scores: LRUCache[Pair, float] = LRUCache(_REMEMBERED_SCORES)
        self._lock = threading.Lock()

    @classmethod
    def shared(cls, model: ModelFolder | None, runtime: Runtime) -> "Ranker":
        """The ranker already in use with these weights, if there is one."""
        ranker = cls(model, runtime)
        return _in_use.setdefault(ranker.fingerprint, ranker)

    def scores(self, groups: Sequence[Sequence[Pair]]) -> list[list[float]]:
        """Score every claim's pairs in one go."""
        pairs = dict.fromkeys(pair for group in groups for pair in group)
        with self._lock:
            scores = {pair: self._scores[pair] for pair in pairs if pair in self._scores}
            if new := [pair for pair in pairs if pair not in scores]:
                scores.update(zip(new, self._compute(new), strict=True))
                self._scores.update(scores)
        return [[scores[pair] for pair in group] for group in groups]

    def _compute(self, pairs: Sequence[Pair]) -> list[float]:
        encoder, layer = self._loaded
        hidden = np.tanh(linear(encoder.encode(pairs), layer["dense.weight"], layer["dense.bias"]))
        scores = linear(hidden, layer["output.weight"], layer["output.bias"])[:, 0]
        scale = 1.0 if self.model else PRETRAINED_SCORE_SCALE
        return [round(scale * float(score), 4) for score in scores]

    @cached_property
    def _loaded(self) -> tuple[Encoder, Tensors]:
        if self.model is None:
            return self._runtime.load(self._spec, {}), pretrained_rank_layer(self._spec)
        encoder = self._runtime.load(self._spec, self.model.encoder_changes())
        layer = self.model.head()
        if "dense.weight" not in layer or layer["dense.weight"].shape[1] != encoder.width:
            raise self.model.mismatch()
        return encoder, layer

"""A frozen encoder's vectors, kept on disk so that each pair is encoded once, ever."""

from base64 import b64decode, b64encode
from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor

from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.progress import progress
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import EncoderSpec, Pair

_BATCH = 256


def features(
    pairs: Sequence[Pair], spec: EncoderSpec, runtime: Runtime, shown: bool
) -> dict[Pair, Tensor]:
    encoder = cache(lambda: runtime.load(spec, {}))

    def compute(batch: list[Pair]) -> list[str]:
        return [b64encode(row.astype("<f2").tobytes()).decode() for row in encoder().encode(batch)]

    store = Cache.at_home("features")
    fingerprint = digest(spec.fingerprint, runtime.fingerprint)
    vectors = {}
    with progress("encode", "pair", len(pairs), shown) as bar:
        for start in range(0, len(pairs), _BATCH):
            batch = pairs[start : start + _BATCH]
            keys = [f"vector:{digest(fingerprint, pair)}" for pair in batch]
            for pair, stored in zip(batch, store.through(keys, batch, compute), strict=True):
                vectors[pair] = torch.frombuffer(
                    bytearray(b64decode(stored)), dtype=torch.float16
                ).float()
            bar.update(len(batch))
    return vectors

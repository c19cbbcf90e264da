"""A frozen encoder's vectors, kept on disk so that each input is encoded once, ever."""

from base64 import b64decode, b64encode
from collections.abc import Hashable, Sequence
from functools import cache

import torch

from fever_pipeline.core.batching import batched
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.progress import progress
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.runtime import Runtime, tensors_hash
from fever_pipeline.models.spec import EncoderSpec, NodeTokens
from fever_pipeline.verification.hgrga.graph import GraphInput
from fever_pipeline.verification.hgrga.model import Vectors

_BATCH = 64


def features(
    inputs: Sequence[Hashable],
    source: GraphInput,
    spec: EncoderSpec,
    changes: Tensors,
    runtime: Runtime,
    shown: bool,
) -> Vectors:
    encoder = cache(lambda: runtime.load(spec, changes, isinstance(inputs[0], NodeTokens)))

    def compute(batch: list[Hashable]) -> list[str]:
        encoded = source.encode(encoder(), batch)
        return [b64encode(rows.astype("<f2").tobytes()).decode() for rows in encoded]

    store = Cache.at_home("features")
    changed = [tensors_hash(changes)] if changes else []
    fingerprint = digest(spec.fingerprint, runtime.fingerprint, *changed)
    vectors = {}
    with progress("encode", "input", len(inputs), shown) as bar:
        for batch in batched(inputs, _BATCH):
            keys = [f"vector:{digest(fingerprint, each)}" for each in batch]
            for each, stored in zip(batch, store.get_or_compute(keys, batch, compute), strict=True):
                flat = torch.frombuffer(bytearray(b64decode(stored)), dtype=torch.float16).float()
                count = max(each.nodes) + 1 if isinstance(each, NodeTokens) else 1
                vectors[each] = flat.view(count, -1)
            bar.update(len(batch))
    return vectors

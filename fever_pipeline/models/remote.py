"""Encoders that live in another process, so that many workers can feed one GPU."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fever_pipeline.core.digest import digest
from fever_pipeline.models.encoder import Encoder, Scored, scored
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.runtime import Runtime, tensors_hash
from fever_pipeline.models.spec import EncoderSpec, NodeTokens
from fever_pipeline.models.tokens import PairTokenizer


class Load(NamedTuple):
    key: str
    spec: EncoderSpec
    changes: Tensors
    all_tokens: bool


class Encode(NamedTuple):
    key: str
    sequences: Sequence[NodeTokens]
    token_weight: NDArray[Any] | None = None


class _RemoteEncoder(Encoder):
    """It tokenises in the worker, and leaves the host only the model's own work."""

    def __init__(self, host: Connection, load: Load) -> None:
        self._host, self._key = host, load.key
        host.send(load)
        self._tokenize = PairTokenizer(load.spec)
        self.width = host.recv()

    def encode_nodes(self, sequences: Sequence[NodeTokens]) -> list[NDArray[Any]]:
        if not sequences:
            return []
        self._host.send(Encode(self._key, sequences))
        rows, ends = self._host.recv()
        return [rows[start:end] for start, end in pairwise([0, *ends])]

    def encode_scored(self, sequences: Sequence[NodeTokens], weight: NDArray[Any]) -> list[Scored]:
        """The host scores the tokens, since sending their states would take most of its time."""
        self._host.send(Encode(self._key, sequences, weight))
        return list(self._host.recv())


@dataclass(frozen=True)
class RemoteRuntime(Runtime):
    """A worker's runtime. It has the host's settings, and so the same fingerprint."""

    host: Connection = field(kw_only=True)
    overlaps_stages = False

    def torch_device(self) -> str:
        return "cpu"

    def load(self, spec: EncoderSpec, changes: Tensors, all_tokens: bool = False) -> Encoder:
        key = digest(spec.fingerprint, tensors_hash(changes), all_tokens)
        return _RemoteEncoder(self.host, Load(key, spec, changes, all_tokens))


class EncoderHost:
    """Loads each encoder once, and runs the sequences of all waiting workers together."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._encoders: dict[str, Encoder] = {}

    def answer(self, requests: Mapping[Connection, Load | Encode]) -> None:
        waiting: dict[str, dict[Connection, Encode]] = {}
        for worker, request in requests.items():
            if isinstance(request, Encode):
                waiting.setdefault(request.key, {})[worker] = request
                continue
            if request.key not in self._encoders:
                self._encoders[request.key] = self._runtime.load(*request[1:])
            worker.send(self._encoders[request.key].width)
        for key, asked in waiting.items():
            joined = [sequence for each in asked.values() for sequence in each.sequences]
            rows = iter(self._encoders[key].encode_nodes(joined))
            for worker, each in asked.items():
                worker.send(_reply(each, [next(rows) for _ in each.sequences]))


def _reply(request: Encode, encoded: list[NDArray[Any]]) -> object:
    if request.token_weight is not None:
        return scored(request.sequences, encoded, request.token_weight)
    # One array is quicker to send than many.
    return np.concatenate(encoded), list(accumulate(map(len, encoded)))

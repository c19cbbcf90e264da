"""What a running encoder offers, wherever it runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fever_pipeline.models.array_layers import linear
from fever_pipeline.models.spec import NodeTokens, Pair
from fever_pipeline.models.tokens import PairTokenizer


class Scored(NamedTuple):
    """A sequence's rows for [CLS] and its sentences, and a few scores for each token."""

    nodes: NDArray[Any]
    tokens: NDArray[Any]


def scored(
    sequences: Sequence[NodeTokens], encoded: Sequence[NDArray[Any]], weight: NDArray[Any]
) -> list[Scored]:
    return [
        Scored(rows[: -len(each.ids)], linear(rows[-len(each.ids) :], weight))
        for each, rows in zip(sequences, encoded, strict=True)
    ]


class Encoder(ABC):
    width: int
    _tokenize: PairTokenizer

    @abstractmethod
    def encode_nodes(self, sequences: Sequence[NodeTokens]) -> list[NDArray[Any]]:
        """For each sequence, a row for [CLS], the mean of each sentence's tokens, and then if it
        asks for them, a row for each token."""

    def encode(self, pairs: Sequence[Pair]) -> NDArray[Any]:
        """One float32 row of `width` numbers for each pair: its [CLS] state."""
        rows = self.encode_nodes(self._tokenize(pairs))
        return np.concatenate(rows) if rows else np.zeros((0, self.width), np.float32)

    def encode_scored(self, sequences: Sequence[NodeTokens], weight: NDArray[Any]) -> list[Scored]:
        """For sequences `with_tokens`, each token's state times `weight` in place of its row."""
        return scored(sequences, self.encode_nodes(sequences), weight)

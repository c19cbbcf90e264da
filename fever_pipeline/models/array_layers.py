"""Layers in numpy, for the heads that run without torch."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_erf = np.vectorize(math.erf)


def linear(rows: NDArray[Any], weight: NDArray[Any], bias: Any = 0.0) -> NDArray[Any]:
    """`rows @ weight.T + bias`, a dot product at a time. A matrix product would round differently
    at different batch sizes, and wake BLAS threads that then spin on the encoders' cores."""
    result: NDArray[Any] = np.vecdot(rows[..., None, :], weight) + bias
    return result


def gelu(x: NDArray[Any]) -> NDArray[Any]:
    activated: NDArray[Any] = x * (1 + _erf(x / math.sqrt(2))) / 2
    return activated

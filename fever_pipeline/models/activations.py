"""What numpy lacks, for the heads that run without torch."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

_erf = np.vectorize(math.erf)


def gelu(x: NDArray[Any]) -> NDArray[Any]:
    activated: NDArray[Any] = x * (1 + _erf(x / math.sqrt(2))) / 2
    return activated

"""Progress bars, on standard error."""

import sys
from typing import Any

from tqdm import tqdm

_LOG_INTERVAL_SECONDS = 30


def progress(name: str, unit: str, total: int | None, shown: bool = True, **options: Any) -> Any:
    """A bar with rate and time left. In a log it is redrawn seldom."""
    interval = 0.2 if sys.stderr.isatty() else _LOG_INTERVAL_SECONDS
    return tqdm(
        desc=name,
        unit=f" {unit}",
        total=total,
        disable=not shown,
        mininterval=interval,
        maxinterval=2 * interval,
        smoothing=0.05,
        **options,
    )

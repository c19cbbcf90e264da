"""Python's garbage collector, in the processes that are ours."""

import atexit
import gc

_ALLOCATIONS_PER_COLLECTION = 100_000


def collect_seldom() -> None:
    """Combing large modules and remembered pages for garbage costs a second on import and at exit,
    and a share of all the time between."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)

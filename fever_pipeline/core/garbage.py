"""Python's garbage collector, in the processes that are ours."""

import atexit
import gc

# More than a short check ever holds.
_ALLOCATIONS_PER_COLLECTION = 400_000


def collect_seldom() -> None:
    """Combing large modules and remembered pages for garbage costs a second on import and at exit,
    and a share of all the time between."""
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    atexit.register(gc.freeze)

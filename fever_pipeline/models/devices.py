"""What can go wrong with a GPU that torch says is there."""

import logging
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from functools import cache

import torch

from fever_pipeline.core.errors import FeverError

_MPS_LOCK = threading.RLock()


@cache
def chosen_device(asked: str) -> str:
    device = "cuda" if asked == "auto" else asked
    is_present = torch.cuda.is_available if device == "cuda" else torch.backends.mps.is_available
    fault = _fault(device) if is_present() else "finds no such GPU"
    if fault is None:
        return device
    if asked != "auto":
        raise FeverError(
            f"--device {asked} was asked for, but torch {torch.__version__} {fault}. Use "
            "--device cpu, or install a driver and a build of torch for it."
        )
    if is_present():
        logging.getLogger(__name__).warning("Using the CPU: torch %s %s.", torch.__version__, fault)
    return "cpu"


def _fault(device: str) -> str | None:
    """A build of torch may have no kernels for an older card, which shows only on using one."""
    try:
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        return f"cannot run on this GPU ({str(error).splitlines()[0]})"
    return None


def is_out_of_memory(error: RuntimeError) -> bool:
    """On Apple's GPUs it is a plain RuntimeError."""
    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


@contextmanager
def room_for(what: str, fix: str = "Free it") -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise FeverError(f"The GPU has no room for {what}. {fix}, or use --device cpu.") from error


def in_turn(device: str) -> AbstractContextManager[object]:
    """torch aborts if two threads use an Apple GPU at once."""
    return _MPS_LOCK if device == "mps" else nullcontext()

"""Refuses, before any work is done, an output that would take the place of something else."""

import os
import sys
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.decoding import STANDARD_STREAM
from fever_pipeline.formats.own_reports import is_own_report


def check_destinations(outputs: Mapping[str, Path | None], inputs: Iterable[Path | None]) -> None:
    """`outputs` are by their flags. An input may be a folder, in which only fever's own reports may
    be written over."""
    given = {flag: path for flag, path in outputs.items() if path}
    sources = [real_file(path) for path in inputs if path]
    taken: dict[Path, str] = {}
    for flag, path in given.items():
        if str(path) == STANDARD_STREAM:
            if flag != "--out":
                raise FeverError(f"{flag} needs the name of a file, and not -. Give it one.")
            continue
        if path.is_dir():
            raise FeverError(f"{path} is a folder. Give the name of a file to write.")
        if path.exists() and not path.is_file():
            continue  # A device or a pipe.
        twin = next((f for other, f in taken.items() if _is_same(other, path)), None)
        if twin:
            raise FeverError(f"{twin} and {flag} are both {path}. Give each a name of its own.")
        taken[path] = flag
        if _is_held_open(path):
            raise FeverError(
                f"{path} is open in another program. Close it, or choose another name."
            )
        if path.exists() and any(source and _is_in(path, source) for source in sources):
            raise FeverError(
                f"{path} is also an input, and would be overwritten. Choose another name."
            )


def real_file(path: Path) -> Path | None:
    """For standard input, the file that the shell opened for it, where the system says."""
    if str(path) != STANDARD_STREAM:
        return path
    with suppress(OSError, ValueError):
        if (opened := Path(os.path.realpath(f"/dev/fd/{sys.stdin.fileno()}"))).is_file():
            return opened
    return None


def _is_held_open(path: Path) -> bool:
    """On Windows, a file that is open in Excel can be neither written nor replaced."""
    try:
        if os.access(path, os.W_OK):
            path.open("r+b").close()
    except PermissionError:
        return True
    return False


def _is_same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.normcase(one.resolve()) == os.path.normcase(other.resolve())


def _is_in(path: Path, source: Path) -> bool:
    if source.is_dir():
        is_inside = any(p.is_relative_to(source.resolve()) for p in _spellings(path))
        return is_inside and not is_own_report(path)
    return _is_same(path, source)


def _spellings(path: Path) -> tuple[Path, Path]:
    """A link in a folder is one of its files, wherever it leads."""
    return path.resolve(), path.parent.resolve() / path.name

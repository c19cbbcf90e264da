"""Where state lives, and how files are written so that a kill leaves none half done."""

import glob
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from fever_pipeline.core.errors import FeverError

RESOURCES = Path(__file__).parent.parent / "resources"
PRIVATE_FILE, PRIVATE_FOLDER = 0o600, 0o700


class DamagedManifestError(FeverError):
    pass


def fever_home() -> Path:
    return Path(os.environ.get("FEVER_HOME") or user_cache_path("fever-pipeline")).expanduser()


def home_folder(name: str) -> Path:
    """A folder of ours under FEVER_HOME, which only its user can open."""
    fever_home().mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
    (folder := fever_home() / name).mkdir(PRIVATE_FOLDER, exist_ok=True)
    make_private(folder)
    return folder


def make_private(*paths: Path) -> None:
    """Those of another user, or on a read-only disk, stay as they are."""
    for path in paths:
        with suppress(OSError):
            if path.stat().st_mode & 0o077:
                path.chmod(PRIVATE_FOLDER if path.is_dir() else PRIVATE_FILE)


@contextmanager
def atomic_path(final: Path) -> Iterator[Path]:
    """Yield a path to write, which takes the final name only if the block ends well."""
    final = final.resolve()
    final.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned(final)
    partial = final.with_name(f".{final.name}.{os.getpid()}.partial")
    try:
        if final.is_file():
            # Before anything is written, so that private text is never readable by others.
            partial.touch(0o600)
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if final.is_file():
            shutil.copymode(final, partial)
        _put_in_place(partial, final)
    finally:
        partial.unlink(missing_ok=True)


def _put_in_place(partial: Path, final: Path) -> None:
    try:
        partial.replace(final)
    except PermissionError as error:
        names = (final.with_stem(f"{final.stem} ({n})") for n in count(2))
        partial.rename(beside := next(name for name in names if not name.exists()))
        raise FeverError(
            f"{final} cannot be replaced, perhaps since it is open in another program. The new "
            f"file is {beside}."
        ) from error


def _remove_abandoned(final: Path) -> None:
    """Delete what killed processes left on their way to this name."""
    for partial in final.parent.glob(f".{glob.escape(final.name)}.*.partial"):
        import psutil  # Seldom needed, and every command imports this module.

        writer = partial.name.split(".")[-2]
        if writer.isdecimal() and not psutil.pid_exists(int(writer)):
            if partial.is_dir():
                shutil.rmtree(partial, ignore_errors=True)
            else:
                partial.unlink(missing_ok=True)


@contextmanager
def scratch_beside(final: Path) -> Iterator[Path]:
    """A private folder for what goes into `final`. If a kill leaves it, the next write removes
    it."""
    final = final.resolve()
    folder = final.with_name(f".{final.name}.scratch.{os.getpid()}.partial")
    folder.mkdir(PRIVATE_FOLDER, exist_ok=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def write_text(path: Path, text: str | Iterator[str]) -> None:
    with atomic_path(path) as partial, partial.open("w", encoding="utf-8") as file:
        file.writelines([text] if isinstance(text, str) else text)


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, indent=2, ensure_ascii=False) + "\n")


def read_manifest(path: Path, kind: str, newest_format: int) -> dict[str, Any]:
    """Read the JSON file that describes an index or a model, refusing formats yet to come."""
    try:
        manifest: dict[str, Any] = json.loads(path.read_bytes())
        is_newer = manifest["format"] > newest_format
    except (ValueError, KeyError, TypeError) as error:
        raise DamagedManifestError(
            f"{path} does not describe a fever {kind}. Make it again."
        ) from error
    if is_newer:
        raise FeverError(
            f"The {kind} {path.parent} has format {manifest['format']}, and this version reads up "
            f"to format {newest_format}. Upgrade fever-pipeline."
        )
    return manifest


def turn_to_make(folder: Path) -> AbstractContextManager[object]:
    """Wait until no other process is making this folder of ours."""
    from filelock import FileLock  # Seldom needed, and every command imports this module.

    return FileLock(folder.with_suffix(".lock"), mode=PRIVATE_FILE)


@contextmanager
def sole_writer(lock_file: Path) -> Iterator[None]:
    """Refuse to start while another process holds the lock. A killed holder frees it."""
    from filelock import FileLock, Timeout

    lock = FileLock(lock_file, timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise FeverError(
            f"Another process is writing to {lock_file.parent}. Wait for it to end."
        ) from None
    try:
        yield
    finally:
        lock.release()

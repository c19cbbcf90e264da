"""The SQLite cache. When it fails, the work goes on without it, after one warning."""

import json
import logging
import sqlite3
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from sqlitedict import SqliteDict

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import PRIVATE_FILE, PRIVATE_FOLDER, fever_home, make_private

CACHE_FORMAT = 1
_LOCK_WAIT_SECONDS = 5
_CHUNK_SECONDS = 4
_FAULTS = (sqlite3.Error, OSError, ValueError)
_log = logging.getLogger(__name__)

Item = TypeVar("Item")


class _DirectConnection:
    """Replaces sqlitedict's worker thread, which dies on a failed commit and hangs its caller."""

    autocommit = False

    def __init__(self, path: str) -> None:
        self._db = sqlite3.connect(path, _LOCK_WAIT_SECONDS, check_same_thread=False)
        self.execute = self._db.execute
        self.executemany = self._db.executemany
        self.select = self._db.execute
        try:
            self._prepare()
        except sqlite3.Error:
            self._db.close()
            raise

    def _prepare(self) -> None:
        deadline = time.monotonic() + _LOCK_WAIT_SECONDS
        while True:
            try:
                self._db.execute("PRAGMA journal_mode=WAL")
                break
            except sqlite3.OperationalError as error:
                # SQLite does not wait for a lock when it changes the journal mode.
                if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                    raise
                time.sleep(0.05)
        self._db.execute("PRAGMA synchronous=NORMAL")
        (version,) = self.select_one("PRAGMA user_version")
        if version > CACHE_FORMAT:
            raise sqlite3.DatabaseError(f"it has format {version}, from a newer fever-pipeline")
        if not version:
            self._db.execute(f"PRAGMA user_version={CACHE_FORMAT}")

    def select_one(self, query: str, values: Sequence[Any] = ()) -> Any:
        return self._db.execute(query, values).fetchone()

    def commit(self, blocking: bool = True) -> None:
        self._db.commit()

    def close(self, force: bool = False) -> None:
        self._db.close()


class _Table(SqliteDict):  # type: ignore[misc]
    def _new_conn(self) -> _DirectConnection:
        return _DirectConnection(self.filename)


class Cache:
    """JSON values under keys of the form `kind:hash`. With no path, it keeps nothing."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self._table: _Table | None = None
        self._is_usable = path is not None
        self._lock = threading.Lock()
        self._chunk_sizes: dict[str, int] = {}

    @classmethod
    def at_home(cls, name: str = "cache") -> "Cache":
        return cls(fever_home() / f"{name}.sqlite")

    def get(self, keys: Iterable[str]) -> dict[str, Any]:
        with self._guarded():
            if self._is_usable:
                table = self._open()
                return {key: value for key in keys if (value := table.get(key)) is not None}
        return {}

    def put(self, entries: Mapping[str, Any]) -> None:
        with self._guarded():
            if self._is_usable:
                self._open().update(entries)
                self._open().commit()

    def get_or_compute(
        self,
        keys: Sequence[str],
        items: Sequence[Item],
        compute: Callable[[list[Item]], Sequence[Any]],
    ) -> list[Any]:
        """Each item's value, computing those not kept. They are stored every few seconds."""
        values = self.get(set(keys))
        missing = [
            each for each in dict(zip(keys, items, strict=True)).items() if each[0] not in values
        ]
        while missing:
            kind = missing[0][0].partition(":")[0]
            size = self._chunk_sizes.get(kind, 2) if self._is_usable else len(missing)
            chunk, missing = dict(missing[:size]), missing[size:]
            started = time.monotonic()
            computed = dict(zip(chunk, compute(list(chunk.values())), strict=True))
            fitting = len(chunk) * _CHUNK_SECONDS / max(time.monotonic() - started, 1e-3)
            self._chunk_sizes[kind] = max(1, min(4 * size, int(fitting)))
            self.put(computed)
            values |= computed
        return [values[key] for key in keys]

    def counts(self) -> Counter[str]:
        try:
            return Counter(key.partition(":")[0] for key in self._open())
        except _FAULTS as error:
            raise FeverError(self._describe(error)) from error

    def files(self) -> list[Path]:
        paths = [Path(f"{self.path}{suffix}") for suffix in ("", "-wal", "-shm")]
        return [path for path in paths if self.path and path.exists()]

    def close(self) -> None:
        if self._table is not None:
            self._table.close()
            self._table = None

    def _open(self) -> _Table:
        if self._table is None:
            assert self.path is not None
            self.path.parent.mkdir(PRIVATE_FOLDER, parents=True, exist_ok=True)
            self.path.touch(PRIVATE_FILE)
            make_private(*self.files())
            self._table = _Table(str(self.path), "entries", encode=json.dumps, decode=json.loads)
        return self._table

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except _FAULTS as error:
                self._is_usable = False
                self.close()
                _log.warning("%s Going on without it.", self._describe(error))

    def _describe(self, error: Exception) -> str:
        fixes = {
            "SQLITE_BUSY": "End the program that holds it",
            "SQLITE_FULL": "Free some disk space",
            "SQLITE_IOERR_WRITE": "Free some disk space",
            "SQLITE_CORRUPT": "Run `fever cache clear`",
            "SQLITE_NOTADB": "Run `fever cache clear`",
        }
        name = (
            "SQLITE_CORRUPT"
            if isinstance(error, ValueError)
            else getattr(error, "sqlite_errorname", "")
        )
        fix = fixes.get(name, "Set FEVER_HOME to another folder that you can write to")
        return f"The cache {self.path} cannot be used: {error}. {fix}."

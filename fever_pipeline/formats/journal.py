"""The rows that an audit has finished, kept beside its output so that a stopped run carries on."""

import json
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, tee
from pathlib import Path
from typing import IO, Any

from fever_pipeline.core.digest import digest
from fever_pipeline.core.storage import PRIVATE_FILE
from fever_pipeline.formats.fields import Row


class Journal:
    """`identity` must change with anything but an item that decides its row."""

    def __init__(self, out: Path, identity: str) -> None:
        self._path = out.with_name(f".{out.name}.resume")
        self._identity = identity

    def rows(
        self, items: Iterable[Any], work: Callable[[Iterable[Any]], Iterable[Row]]
    ) -> Iterator[Row]:
        """Those that an earlier run made of the same first items, and then new ones."""
        keyed = ((digest(self._identity, item), item) for item in items)
        self._path.parent.mkdir(parents=True, exist_ok=True)
        self._path.touch(PRIVATE_FILE)
        with self._path.open("rb+") as file:
            for first in keyed:
                if (row := _next_row(file, first[0])) is None:
                    break
                yield row
            else:
                return
            for_work, for_keys = tee(chain([first], keyed))
            for row, (key, _) in zip(work(item for _, item in for_work), for_keys, strict=True):
                file.write(json.dumps([key, row]).encode() + b"\n")
                file.flush()
                yield row

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)


def _next_row(file: IO[bytes], key: str) -> Row | None:
    """If the next line is another item's, or was cut short, all from there on is dropped."""
    position, line = file.tell(), file.readline()
    if line.startswith(f'["{key}"'.encode()) and line.endswith(b"\n"):
        row: Row = json.loads(line)[1]
        return row
    file.seek(position)
    file.truncate()
    return None

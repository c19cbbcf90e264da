"""Make an index from files and folders, or bring one up to date."""

import json
import logging
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from fever_pipeline.core.batching import as_list
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.corpus.index import FILES, Index
from fever_pipeline.corpus.index_writer import IndexWriter, writing_index
from fever_pipeline.corpus.sources import SkippedError, SourceFile, file_pages, source_files

# Raise it when a reader's sentences change, so that `--update` reads every file again.
_READERS_VERSION = 2
_log = logging.getLogger(__name__)


def build_index(
    sources: str | Path | Iterable[str | Path],
    out: str | Path,
    *,
    show_progress: bool = False,
    update: bool = False,
) -> int:
    """Index the sources as they are now, replacing any index in `out`. Returns the page count.

    With `update`, files that have not changed since that index was made are not read again.
    Files that are skipped are logged as warnings.
    """
    files = list(source_files([Path(each) for each in as_list(sources, Path)]))
    size = sum(file.path.lstat().st_size for file in files)
    with (
        writing_index(Path(out), _log.warning) as writer,
        progress("index", "B", size, show_progress, unit_scale=True) as bar,
    ):
        run = _Run(writer, Path(out) if update else None)
        for file in files:
            before = bar.n
            run.add(file, bar.update)
            bar.update(before + file.path.lstat().st_size - bar.n)
        (writer.data / FILES).write_text(json.dumps(run.files), encoding="ascii")
    _log.info("%s", run.summary(Path(out)))
    return writer.pages


class _Run:
    def __init__(self, writer: IndexWriter, earlier_folder: Path | None) -> None:
        self.files: dict[str, dict[str, Any]] = {}
        self._writer = writer
        self._skipped: Counter[str] = Counter()
        self._unchanged = 0
        self._earlier_files: dict[str, dict[str, Any]] = {}
        if earlier_folder:
            try:
                self._earlier = Index(earlier_folder)
                self._earlier_files = json.loads((self._earlier.data / FILES).read_bytes())
            except (FeverError, OSError, ValueError):
                _log.info(
                    "%s has no index that can be updated, so every file is read.", earlier_folder
                )

    def add(self, file: SourceFile, advance: Callable[[int], object]) -> None:
        key, first = str(file.path.absolute()), self._writer.pages + 1
        status = file.path.stat() if file.path.exists() else file.path.lstat()
        stamp = [
            _READERS_VERSION,
            file.name,
            status.st_size,
            status.st_mtime_ns,
            status.st_ctime_ns,
        ]
        gaps: list[str] = []
        if (known := self._earlier_files.get(key)) and known["stamp"] == stamp:
            self._writer.add(map(self._earlier.store.as_read, range(*known["pages"])), file.name)
            self._unchanged += 1
            gaps = known["gaps"]
        else:
            try:
                self._writer.add(file_pages(file, gaps.append, advance), file.name)
            except SkippedError as error:
                _log.warning("Skipped %s: %s", file.path, error)
                self._skipped[str(error).split(". ")[0].rstrip(".")] += 1
                return
        for gap in gaps:
            _log.warning("In %s, %s.", file.path, gap)
        self.files[key] = {"stamp": stamp, "pages": [first, self._writer.pages + 1], "gaps": gaps}

    def summary(self, out: Path) -> str:
        counts = [
            (len(self.files), "file"),
            (self._writer.pages, "page"),
            (self._writer.sentences, "sentence"),
        ]
        parts = [f"Indexed {', '.join(_counted(*each) for each in counts)} into {out}."]
        if self._earlier_files:
            gone = len(self._earlier_files.keys() - self.files.keys())
            read = len(self.files) - self._unchanged
            parts.append(f"{read} read, {self._unchanged} unchanged, {gone} dropped.")
        if gaps := sum(len(file["gaps"]) for file in self.files.values()):
            parts.append(f"No text on {_counted(gaps, 'page')}.")
        parts += [
            f"Skipped {_counted(n, 'file')}: {why}." for why, n in self._skipped.most_common()
        ]
        return " ".join(parts)


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"

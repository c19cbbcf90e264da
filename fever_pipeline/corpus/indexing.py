"""Make an index from files and folders."""

import logging
from collections.abc import Iterable
from pathlib import Path

from fever_pipeline.core.progress import progress
from fever_pipeline.corpus.index import write_index

_log = logging.getLogger(__name__)


def build_index(
    sources: str | Path | Iterable[str | Path], out: str | Path, *, show_progress: bool = False
) -> int:
    """Index the sources as they are now, replacing any index in `out`. Returns the page count.

    Files that are skipped are logged as warnings.
    """
    from fever_pipeline.corpus.readers.sources import read_sources, source_files

    paths = [Path(each) for each in ([sources] if isinstance(sources, str | Path) else sources)]
    size = sum(path.lstat().st_size for path, _ in source_files(paths))
    with progress("index", "B", size, show_progress, unit_scale=True) as bar:
        return write_index(read_sources(paths, _log.warning, bar.update), Path(out), _log.warning)

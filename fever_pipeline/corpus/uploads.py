"""Files that came with a request, as pages."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer
from fever_pipeline.corpus.context_files import source_pages
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.sources import SkippedError, SourceFile


class Upload(NamedTuple):
    name: str
    content: bytes


def read_uploads(files: Sequence[Upload], folder: str, text: str) -> tuple[list[Page], list[str]]:
    """Their pages, and what could not be read. One that is the `text` itself is no source."""
    pages: list[Page] = []
    gaps: list[str] = []
    for number, file in enumerate(files):
        # The request names no path: only the kind of the file is taken from it.
        suffix = Path(file.name).suffix
        path = Path(
            folder, "upload" + (suffix if suffix[1:].isalnum() and len(suffix) < 12 else "")
        )
        path.write_bytes(file.content)
        own: list[str] = []
        try:
            read = source_pages(SourceFile(path, file.name, False), own.append, Answer(text))
            pages += (
                replace(p, id=f"file-{number}:{n}", source=file.name) for n, p in enumerate(read)
            )
        except (SkippedError, FeverError) as error:
            own.append(f"Cannot read {path}: {error}")
        gaps += (gap.replace(str(path), file.name) for gap in own)
    return pages, gaps

"""`fever index`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fever_pipeline.core.errors import FeverError


def index(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Files and folders.")],
    out: Annotated[
        Path | None, Option(metavar="DIR", help="The index; an older one there is replaced.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Read only the files that changed since the index was made.")
    ] = False,
    show: Annotated[
        bool, Option("--show", help="Print the sentences that the sources give, and index nothing.")
    ] = False,
) -> None:
    """Index pages or documents, to check claims against.

    Reads FEVER's dump (the zip, a folder or a file), Wikipedia's Cirrus dumps, text, Markdown,
    MDX, HTML, PDF, Word and PowerPoint files, and any CSV, TSV, xlsx, JSON or JSON Lines. If those
    have a `text` in each row, each row is a page.
    """
    from fever_pipeline.corpus.indexing import build_index
    from fever_pipeline.corpus.sources import read_files
    from fever_pipeline.report.terminal import page_text

    if show:
        for page in read_files(sources, logging.getLogger(__name__).warning):
            print(page_text(page))
    elif out:
        build_index(sources, out, show_progress=True, update=update)
    else:
        raise FeverError("Say where the index goes, with --out DIR. Or add --show to only look.")

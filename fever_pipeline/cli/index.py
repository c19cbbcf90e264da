"""`fever index`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def index(
    sources: Annotated[list[Path], Argument(metavar="SOURCE...", help="Files and folders.")],
    out: Annotated[Path, Option(metavar="DIR", help="The index; an older one there is replaced.")],
) -> None:
    """Index pages or documents, to check claims against.

    Reads FEVER's dump (the zip, a folder or a file), Wikipedia's Cirrus dumps, text, Markdown,
    HTML, PDF and Word files, and JSON Lines, CSV or xlsx with a title and a text in each row.
    """
    from fever_pipeline.corpus.indexing import build_index

    count = build_index(sources, out, show_progress=True)
    logging.getLogger(__name__).info("Indexed %s pages into %s.", f"{count:,}", out)

"""What the page sends: a text, and perhaps sources of its own."""

import tempfile
import threading
from collections.abc import Sequence
from dataclasses import replace
from http import HTTPStatus
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from fastapi import HTTPException, Request

from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.readers.sources import SkippedError, SourceFile, file_pages
from fever_pipeline.server.limits import LIMITS

# The PDF library must not be used by two threads at once.
_reading = threading.Lock()


class Upload(NamedTuple):
    name: str
    content: bytes


class Form(NamedTuple):
    text: str = ""
    context: str = ""
    files: Sequence[Upload] = ()

    def sources(self) -> tuple[ContextPages | None, list[str]]:
        """None if none were given; and what could not be read in them."""
        if len(self.files) > LIMITS.files:
            detail = (
                f"There are {len(self.files)} files, and the limit is {LIMITS.files}. Remove some."
            )
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        gaps: list[str] = []
        pages = [page for n, file in enumerate(self.files) for page in _pages(n, file, gaps)]
        pasted = [self.context] if self.context.strip() else []
        return ContextPages(pasted, pages) if pasted or self.files else None, gaps


async def read_form(request: Request) -> Form:
    async with request.form(max_part_size=2 * LIMITS.form_bytes) as fields:
        files = [
            Upload(PureWindowsPath(each.filename).name, await each.read())
            for each in fields.getlist("files")
            if not isinstance(each, str) and each.filename
        ]
        text, context = (fields.get(name) for name in ("text", "context"))
        return Form(_typed(text), _typed(context), files)


def _typed(field: object) -> str:
    """Browsers send each line break as two characters."""
    return field.replace("\r\n", "\n") if isinstance(field, str) else ""


def _pages(number: int, file: Upload, gaps: list[str]) -> list[Page]:
    suffix = Path(file.name).suffix
    with _reading, tempfile.TemporaryDirectory() as folder:
        # The request names no path: only the kind of the file is taken from it.
        path = Path(
            folder, "upload" + (suffix if suffix[1:].isalnum() and len(suffix) < 12 else "")
        )
        path.write_bytes(file.content)
        try:
            pages = file_pages(
                SourceFile(path, file.name, False),
                lambda gap: gaps.append(f"In {file.name}, {gap}."),
                lambda _: None,
            )
            return [
                replace(page, id=f"file-{number}:{n}", source=file.name)
                for n, page in enumerate(pages)
            ]
        except (SkippedError, FeverError) as error:
            detail = f"Cannot read {file.name}: {str(error).replace(str(path), file.name)}"
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, detail) from error

"""What the page sends: a text, and perhaps sources of its own."""

import multiprocessing
import tempfile
from collections.abc import Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from http import HTTPStatus
from pathlib import PureWindowsPath
from typing import Any, NamedTuple

from fastapi import HTTPException, Request
from pydantic import TypeAdapter, ValidationError

from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.uploads import Upload, read_uploads
from fever_pipeline.report.marks import Mark
from fever_pipeline.server.limits import FORM_TOO_LARGE, LIMITS

_KEPT = TypeAdapter(tuple[dict[str, Any], dict[str, Mark]])


class Form(NamedTuple):
    """`known` and `marks` are what the page has kept of earlier checks."""

    text: str = ""
    question: str = ""
    context: str = ""
    files: Sequence[Upload] = ()
    known: Mapping[str, Any] = {}
    marks: Mapping[str, Mark] = {}

    def sources(self) -> ContextPages | None:
        """None if none were given. A file that cannot be read is named, and the others serve."""
        if len(self.files) > LIMITS.files:
            detail = (
                f"There are {len(self.files)} files, and the limit is {LIMITS.files}. Remove some."
            )
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
        if sum(len(each.content) for each in self.files) + len(self.context) > LIMITS.form_bytes:
            raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, FORM_TOO_LARGE)
        pasted = [self.context] if self.context.strip() else []
        if not self.files:
            return ContextPages(pasted) if pasted else None
        # In a process of their own: reading is slow and holds Python's lock, and the PDF library
        # cannot serve two threads.
        spawn = multiprocessing.get_context("spawn")
        try:
            with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1, spawn) as reader:
                pages, gaps = reader.submit(read_uploads, self.files, folder, self.text).result()
        except BrokenProcessPool as error:
            detail = "Reading the files failed, perhaps for want of memory. Try fewer of them."
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, detail) from error
        if not (pages or pasted):
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, " ".join(gaps))
        return ContextPages(pasted, pages, gaps)


async def read_form(request: Request) -> Form:
    async with request.form(max_part_size=2 * LIMITS.form_bytes) as fields:
        files = [
            Upload(PureWindowsPath(each.filename).name, await each.read())
            for each in fields.getlist("files")
            if not isinstance(each, str) and each.filename
        ]
        text, question, context = (_typed(fields.get(n)) for n in ("text", "question", "context"))
        try:
            known, marks = _KEPT.validate_json(_typed(fields.get("kept")) or "[{}, {}]")
        except ValidationError as error:
            detail = "What this browser has kept is damaged. Copy your text, and press Clear."
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, detail) from error
        return Form(text, question, context, files, known, marks)


def _typed(field: object) -> str:
    """Browsers send each line break as two characters."""
    return field.replace("\r\n", "\n") if isinstance(field, str) else ""

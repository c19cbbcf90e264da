"""The pages for people: the form, verdicts as they arrive, and the corpus's passages."""

import json
from collections.abc import AsyncIterator
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, StreamingResponse
from starlette.requests import ClientDisconnect

from fever_pipeline.answers.finish import Rules
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer
from fever_pipeline.corpus.demo import EXAMPLES
from fever_pipeline.corpus.index import Index
from fever_pipeline.corpus.pages import Page
from fever_pipeline.report.downloads import downloads
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.links import line_anchor
from fever_pipeline.report.pages import fragment, render
from fever_pipeline.server.batcher import Batcher
from fever_pipeline.server.checks import start_check, turns
from fever_pipeline.server.form import Form, read_form
from fever_pipeline.server.limits import FORM_TOO_LARGE, LIMITS
from fever_pipeline.server.served import Served

_STREAM = "application/x-ndjson"
_TITLES = 60


def web_routes(served: Served, batcher: Batcher) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.get("/")
    def first_screen() -> HTMLResponse:
        return _app_page(served, Form())

    @router.post("/")
    async def submit(request: Request) -> Response:
        """The page's script asks for a stream. Without it, the form gets a whole page."""
        form = await read_form(request)
        growing = _growing_findings(served, batcher, request, form)
        if _STREAM in request.headers.get("accept", ""):
            return StreamingResponse(_events(growing), media_type=_STREAM)
        try:
            async for findings in growing:
                latest = findings
        except HTTPException as refusal:
            return await run_in_threadpool(_app_page, served, form, None, refusal)
        return await run_in_threadpool(_app_page, served, form, latest)

    @router.get("/titles")
    def titles(words: Annotated[str, Query(max_length=200)] = "") -> HTMLResponse:
        return HTMLResponse(render("titles.html", **_titles(served.index, words)))

    @router.get("/source")
    def source(page: str, at: str = "") -> HTMLResponse:
        """`page` is an id in the index, and never a path."""
        index = served.index
        if not index or not (found := index.store.get(page)):
            return HTMLResponse(render("source.html", page=None), HTTPStatus.NOT_FOUND)
        before, after = index.beside(found)
        is_gone = at and all(line_anchor(found.id, line.text) != at for line in found.lines)
        return HTMLResponse(
            render("source.html", page=found, at=at, is_gone=is_gone, before=before, after=after)
        )

    return router


def _app_page(
    served: Served,
    form: Form,
    findings: Findings | None = None,
    refusal: HTTPException | None = None,
) -> HTMLResponse:
    index, size = served.index, ""
    if index:
        count = index.search.size
        size = f"{count:,} {'page' if index.has_articles else 'passage'}{'s' * (count != 1)}"
    html = render(
        "app.html",
        corpus=served.current.builder.corpus_name,
        size=size,
        examples=EXAMPLES if served.is_demo else (),
        limits=LIMITS,
        too_large=FORM_TOO_LARGE,
        text=form.text,
        question=form.question,
        context=form.context,
        findings=findings,
        error=refusal.detail if refusal else "",
        **_titles(index, ""),
    )
    return HTMLResponse(html, refusal.status_code if refusal else HTTPStatus.OK)


def _titles(index: Index | None, words: str) -> dict[str, Any]:
    found = index.titles(words, _TITLES + 1) if index else []
    # A long section or a PDF has many passages under one title.
    first_ids = {title: page for page, title in reversed(found[:_TITLES])}
    titles = [(page, title) for page, title in found if first_ids.get(title) == page]
    return {"titles": titles, "has_more": len(found) > _TITLES}


async def _growing_findings(
    served: Served, batcher: Batcher, request: Request, form: Form
) -> AsyncIterator[Findings]:
    """First the text with no verdicts, and then with more after each turn."""
    text = form.text
    if len(text) > LIMITS.text_characters:
        raise HTTPException(
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"The text has {len(text):,} characters, and the limit is {LIMITS.text_characters:,}. "
            "Check it in parts.",
        )
    context = await run_in_threadpool(form.sources)
    answer = Answer(text, form.question)
    check = await run_in_threadpool(
        start_check, served, answer, Rules(), LIMITS.statements, context
    )
    chain = await run_in_threadpool(lambda: served.current)
    findings = await run_in_threadpool(Findings.of_check, check)
    yield findings
    # Explaining costs several times as much, and is for a close look at one claim.
    explain = len(check.queries) == 1 and chain.can_explain
    passages: dict[str, Page] = {}
    async for results in turns(served, batcher, request, check.queries, explain):
        check.add(results)
        passages |= await run_in_threadpool(chain.passages, results, context)
        yield replace(await run_in_threadpool(Findings.of_check, check), passages=passages)


async def _events(growing: AsyncIterator[Findings]) -> AsyncIterator[str]:
    """A JSON line for each step: the elements that changed, and at the end the files to save."""
    drawn = 0
    with suppress(ClientDisconnect):
        try:
            async for findings in growing:
                yield json.dumps(await run_in_threadpool(_event, findings, drawn)) + "\n"
                drawn = len(findings.results)
        except HTTPException as refusal:
            yield json.dumps({"error": refusal.detail}) + "\n"
        except FeverError as error:
            yield json.dumps({"error": str(error)}) + "\n"


def _event(findings: Findings, drawn: int) -> dict[str, Any]:
    parts = [part for part, _ in findings.marked_text() if not part.skipped]
    checked = len(findings.results)
    html = [fragment("tally", findings) if checked else fragment("review", findings, True)]
    for number, part in enumerate(parts[drawn:checked], drawn + 1):
        html += [fragment("card", part, findings, True), fragment("mark", part, number)]
    event: dict[str, Any] = {"checked": checked, "total": len(parts), "html": html}
    if checked == len(parts):
        html.append(fragment("sources", findings))
        event["downloads"] = downloads(findings)
    return event

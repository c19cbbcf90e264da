"""The pages for people: the form, verdicts as they arrive, and the corpus's passages."""

from http import HTTPStatus
from typing import Annotated, Any

from fastapi import APIRouter, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import HTMLResponse, StreamingResponse

from fever_pipeline.corpus.demo import EXAMPLES
from fever_pipeline.corpus.index import Index
from fever_pipeline.report.downloads import DOWNLOADS
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.links import line_anchor
from fever_pipeline.report.pages import render
from fever_pipeline.server.batcher import Batcher
from fever_pipeline.server.form import Form, read_form
from fever_pipeline.server.limits import FORM_TOO_LARGE, LIMITS
from fever_pipeline.server.reviews import Review, events
from fever_pipeline.server.served import Served
from fever_pipeline.text.normal_forms import whole_characters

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
        if _STREAM in request.headers.get("accept", ""):
            return StreamingResponse(events(served, batcher, request, form), media_type=_STREAM)
        try:
            review = await run_in_threadpool(Review, served, form._replace(known={}))
            async for _ in review.work(batcher, request):
                pass
        except HTTPException as refusal:
            return await run_in_threadpool(_app_page, served, form, None, refusal)
        return await run_in_threadpool(lambda: _app_page(served, form, review.findings()))

    @router.post("/save")
    async def save(request: Request, kind: str) -> Response:
        """The results and marks that the page sends, as a file. Nothing more is checked."""
        if kind not in DOWNLOADS:
            detail = f"There is no such kind of file. Choose from {', '.join(DOWNLOADS)}."
            raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, detail)
        review = await run_in_threadpool(Review, served, await read_form(request))
        if review.known.has_outdated:
            detail = "The result is out of date: the index or the models have changed. Check again."
            raise HTTPException(HTTPStatus.CONFLICT, detail)
        written = await run_in_threadpool(lambda: DOWNLOADS[kind](review.findings()))
        return Response(whole_characters(written), media_type="application/octet-stream")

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
        fingerprint=served.current.fingerprint,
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

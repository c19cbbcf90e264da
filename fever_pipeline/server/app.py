"""The routes."""

import asyncio
from collections.abc import Awaitable, Callable
from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import FastAPI, Form, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi_offline import FastAPIOffline

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.record_json import text_json
from fever_pipeline.pipeline import texts
from fever_pipeline.pipeline.pipeline import Pipeline
from fever_pipeline.report.findings import CONTEXT_NAME, Findings
from fever_pipeline.report.pages import render
from fever_pipeline.server.batcher import Batcher, QueueFullError
from fever_pipeline.server.schemas import MAX_CLAIMS, CheckRequest, CheckResponse, Health, Refusal

MAX_BODY_BYTES = 256 << 10
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal} for status in (413, 422, 502, 503)
}


def create_app(pipeline: Pipeline, host: str, max_queue: int) -> FastAPI:
    pipeline.load()
    batcher = Batcher(pipeline, max_queue)
    app: FastAPI = FastAPIOffline(
        title="fever-pipeline", version=version("fever-pipeline"), redoc_url=None
    )
    app.exception_handler(RequestValidationError)(_invalid_request)

    @app.middleware("http")
    async def guard(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        return _refusal(request, is_private=host in _LOOPBACK) or await proceed(request)

    async def findings(request: CheckRequest) -> Findings:
        context = request.model_dump()["context"]
        claims = request.claims or [request.claim or ""]
        if request.text is not None:
            pieces, claims = await run_in_threadpool(_split, request.text)
        try:
            results = await asyncio.wrap_future(batcher.submit(claims, request.explain, context))
        except QueueFullError as error:
            raise HTTPException(
                HTTPStatus.SERVICE_UNAVAILABLE, str(error), {"Retry-After": "5"}
            ) from error
        except FeverError as error:
            raise HTTPException(HTTPStatus.BAD_GATEWAY, str(error)) from error
        corpus = pipeline.corpus_name if context is None else CONTEXT_NAME
        if request.text is None:
            return Findings(results, corpus, request.min_confidence)
        whole = texts.text_result(request.text, pieces, results)
        return Findings.of_text(request.text, whole, corpus, request.min_confidence)

    def page(
        text: str = "", found: Findings | None = None, error: str = "", status: int = 200
    ) -> HTMLResponse:
        return HTMLResponse(
            render("app.html", corpus=pipeline.corpus_name, text=text, findings=found, error=error),
            status,
        )

    @app.get("/health")
    async def health() -> Health:
        return Health(
            status="ok",
            corpus=pipeline.corpus_name,
            waiting=batcher.waiting,
            batches=batcher.batches,
        )

    @app.post(
        "/check",
        response_model=CheckResponse,
        response_model_exclude_unset=True,
        responses=_REFUSALS,
    )
    async def check(request: CheckRequest) -> Any:
        """Check claims, or a text, against the server's corpus or the request's own context."""
        found = await findings(request)
        return {"results": found.rows(), **(text_json(found.whole) if found.whole else {})}

    @app.get("/", include_in_schema=False)
    async def form() -> HTMLResponse:
        return page()

    @app.post("/", include_in_schema=False)
    async def submit(text: Annotated[str, Form()] = "") -> HTMLResponse:
        try:
            return page(
                text,
                await findings(
                    CheckRequest(
                        text=text, context=None, explain=pipeline.can_explain, min_confidence=None
                    )
                ),
            )
        except HTTPException as refusal:
            return page(text, error=refusal.detail, status=refusal.status_code)

    return app


def _split(text: str) -> tuple[list[texts.Piece], list[str]]:
    pieces = texts.pieces(text)
    try:
        claims = texts.claims_of(pieces)
    except FeverError as error:
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, str(error)) from error
    if len(claims) > MAX_CLAIMS:
        detail = (
            f"The text has {len(claims)} statements, and the limit is {MAX_CLAIMS}. "
            "Send it in parts."
        )
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
    return pieces, claims


def _refusal(request: Request, is_private: bool) -> Response | None:
    # Another site can point its own name at 127.0.0.1, and so read a private corpus.
    if is_private and request.url.hostname not in _LOOPBACK:
        status, detail = (
            HTTPStatus.BAD_REQUEST,
            "This server is for its own machine. Open it as 127.0.0.1.",
        )
    elif "transfer-encoding" in request.headers:
        status, detail = (
            HTTPStatus.LENGTH_REQUIRED,
            "The request's size is unknown. Send a Content-Length.",
        )
    elif int(request.headers.get("content-length", 0)) > MAX_BODY_BYTES:
        status, detail = (
            HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
            f"The request is over {MAX_BODY_BYTES >> 10} KB. Send it in parts.",
        )
    else:
        return None
    return JSONResponse({"detail": detail}, status)


async def _invalid_request(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    detail = f"{place}: {first['msg'].removeprefix('Value error, ')}".encode(
        errors="replace"
    ).decode()
    return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)

"""The application, and its JSON routes."""

from http import HTTPStatus
from importlib.metadata import version
from typing import Annotated, Any

from fastapi import Body, FastAPI, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.formats.record_json import text_json
from fever_pipeline.pipeline import texts
from fever_pipeline.pipeline.pipeline import Pipeline
from fever_pipeline.pipeline.review import ServedPipeline
from fever_pipeline.report.findings import CONTEXT_NAME, Findings
from fever_pipeline.server.batcher import Batcher
from fever_pipeline.server.checks import split, turns
from fever_pipeline.server.limits import LIMITS, Guard
from fever_pipeline.server.schemas import EXAMPLES, CheckRequest, CheckResponse, Health, Refusal
from fever_pipeline.server.web import web_routes

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal} for status in (413, 422, 502, 503)
}


def create_app(pipeline: Pipeline, host: str, max_queue: int) -> FastAPI:
    served = ServedPipeline(pipeline)
    batcher = Batcher(served, max_queue)
    app: FastAPI = FastAPIOffline(
        title="fever-pipeline", version=version("fever-pipeline"), redoc_url=None
    )
    app.add_middleware(Guard, host=host)
    app.exception_handler(RequestValidationError)(_invalid_request)
    app.exception_handler(FeverError)(_failed_stage)
    app.exception_handler(ClientDisconnect)(lambda *_: Response(status_code=HTTPStatus.BAD_REQUEST))
    app.include_router(web_routes(served, batcher))

    @app.get("/health")
    async def health() -> Health:
        """Whether the server is up, and how busy it is."""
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
    async def check(
        asked: Annotated[CheckRequest, Body(openapi_examples=EXAMPLES)], request: Request
    ) -> Any:
        """Check claims, or a text, against the server's corpus or the request's own context."""
        given = asked.model_dump()["context"]
        context = None if given is None else ContextPages(given)
        claims = asked.claims or [asked.claim or ""]
        if asked.text is not None:
            pieces, claims = await run_in_threadpool(split, asked.text, LIMITS.claims)
        answered = turns(batcher, request, claims, asked.explain, context)
        results = [result async for turn in answered for result in turn]
        corpus = CONTEXT_NAME if context else pipeline.corpus_name
        if asked.text is None:
            return {"results": Findings(results, corpus, asked.min_confidence).rows()}
        whole = texts.text_result(asked.text, pieces, results)
        findings = Findings.of_text(asked.text, whole, corpus, asked.min_confidence)
        return {"results": findings.rows(), **text_json(whole)}

    return app


async def _failed_stage(_: Request, error: FeverError) -> Response:
    return JSONResponse({"detail": str(error)}, HTTPStatus.BAD_GATEWAY)


async def _invalid_request(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))
    detail = f"{place}: {first['msg'].removeprefix('Value error, ')}".encode(
        errors="replace"
    ).decode()
    return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)

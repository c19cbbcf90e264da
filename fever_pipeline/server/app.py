"""The application, and its JSON routes."""

from dataclasses import replace
from http import HTTPStatus
from importlib.metadata import version
from itertools import islice
from typing import Annotated, Any

from fastapi import Body, FastAPI, HTTPException, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi_offline import FastAPIOffline
from starlette.requests import ClientDisconnect

from fever_pipeline.answers.check import Check
from fever_pipeline.answers.finish import Rules
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer, Claim, Result, Setting
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.query import Query
from fever_pipeline.formats.answers import answer
from fever_pipeline.formats.fields import Row, RowError
from fever_pipeline.formats.schema import TextFields
from fever_pipeline.pipeline.stage_chain import StageChain
from fever_pipeline.report.findings import Findings
from fever_pipeline.scoring.audit_summary import summary
from fever_pipeline.scoring.audits import audited
from fever_pipeline.server.batcher import Batcher
from fever_pipeline.server.bodies import (
    EXAMPLES,
    AuditRequest,
    AuditResponse,
    CheckRequest,
    CheckResponse,
    Health,
    Refusal,
)
from fever_pipeline.server.checks import start_check, turns
from fever_pipeline.server.limits import LIMITS, Guard
from fever_pipeline.server.refusals import refusal_text
from fever_pipeline.server.served import Served
from fever_pipeline.server.web import web_routes
from fever_pipeline.text.normal_forms import whole_characters

_REFUSALS: dict[int | str, dict[str, Any]] = {
    status: {"model": Refusal} for status in (413, 422, 502, 503)
}


def create_app(chain: StageChain, host: str, max_queue: int) -> FastAPI:
    served = Served(chain)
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
            corpus=chain.builder.corpus_name,
            waiting=batcher.waiting,
            batches=batcher.batches,
        )

    async def results(request: Request, queries: list[Query], explain: bool) -> list[Result]:
        answered = turns(served, batcher, request, queries, explain)
        return [result async for turn in answered for result in turn]

    # Rows are made by the models that describe them, so they are not validated a second time.
    @app.post("/check", response_model=CheckResponse, responses=_REFUSALS)
    async def check(
        asked: Annotated[CheckRequest, Body(openapi_examples=EXAMPLES)], request: Request
    ) -> Response:
        """Check claims, or a text, against the server's corpus or the request's own context."""
        question, whole = asked.question or "", {}
        if asked.text is None:
            context = None if asked.context is None else ContextPages(asked.context)
            claims = enumerate(asked.claims or [asked.claim or ""], 1)
            queries = [Query(Claim(*each, Setting(question)), context) for each in claims]
            findings = Findings.of_claims(
                await results(request, queries, asked.explain), context, chain
            )
        else:
            text, rules = Answer(asked.text, question, asked.context), _rules(asked)
            checking = await run_in_threadpool(start_check, served, text, rules, LIMITS.claims)
            checking.add(await results(request, checking.queries, asked.explain))
            findings = Findings.of_check(checking)
            assert findings.whole
            whole = TextFields.of_text(findings.whole, asked.min_confidence).row()
        rows = replace(findings, min_confidence=asked.min_confidence).rows()
        return JSONResponse({"results": rows if findings.results else [], **whole})

    @app.post("/audit", response_model=AuditResponse, responses=_REFUSALS)
    async def audit(asked: AuditRequest, request: Request) -> Response:
        """Check a batch of answers, each against its own context."""
        checks: list[Check] = [
            await run_in_threadpool(start_check, served, each, _rules(asked), LIMITS.claims)
            for each in [_answer(*numbered) for numbered in enumerate(asked.answers)]
        ]
        found = iter(await results(request, [q for each in checks for q in each.queries], False))
        rows = []
        for number, (given, checking) in enumerate(zip(asked.answers, checks, strict=True), 1):
            checking.add(islice(found, len(checking.queries)))
            name = given["id"] if isinstance(given.get("id"), int | str) else number
            rows.append({"id": name, **TextFields.of_text(checking.result()).row()})
        return JSONResponse({"results": rows, "summary": summary(list(map(audited, rows)))})

    return app


def _rules(asked: CheckRequest | AuditRequest) -> Rules:
    return Rules(asked.threshold, asked.max_risk)


def _answer(position: int, row: Row) -> Answer:
    try:
        return answer(row)
    except RowError as error:
        detail = f"`answers[{position}]`: {error}"
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, whole_characters(detail)) from error


async def _failed_stage(_: Request, error: FeverError) -> Response:
    return JSONResponse({"detail": str(error)}, HTTPStatus.BAD_GATEWAY)


async def _invalid_request(request: Request, error: RequestValidationError) -> Response:
    detail = whole_characters(refusal_text(request, error.errors()[0]))
    return JSONResponse({"detail": detail}, HTTPStatus.UNPROCESSABLE_ENTITY)

"""One request's claims, queued a few at a time, so that a long text locks nobody out."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from fever_pipeline.answers.check import Check
from fever_pipeline.answers.finish import Rules
from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer, Result
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.query import Query
from fever_pipeline.server.batcher import Batcher, QueueFullError
from fever_pipeline.server.served import Served

_TURN_CLAIMS = 4


def start_check(
    served: Served, answer: Answer, rules: Rules, limit: int, context: ContextPages | None = None
) -> Check:
    try:
        check = served.current.start_check(answer, rules, context)
    except FeverError as error:
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, str(error)) from error
    if (count := len(check.plan.claims)) > limit:
        detail = f"The text has {count} statements, and the limit is {limit}. Send it in parts."
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
    return check


async def turns(
    served: Served, batcher: Batcher, request: Request, queries: Sequence[Query], explain: bool
) -> AsyncIterator[list[Result]]:
    """Each turn's results. Only the first can be refused for want of room."""
    if not queries:
        return
    size = min(_TURN_CLAIMS, batcher.max_queue, len(queries))
    gone = asyncio.ensure_future(_until_gone(request))
    try:
        batcher.check_room(size)
        for turn in batched(queries, size):
            if any(query.context for query in turn):
                # Searching a large context is this request's own work, and not the shared thread's.
                turn = await run_in_threadpool(lambda own: served.current.with_evidence(own), turn)
            answer = asyncio.wrap_future(batcher.submit(turn, explain))
            try:
                either: list[asyncio.Future[Any]] = [answer, gone]
                await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            finally:
                answer.cancel()
            if gone.done():
                raise ClientDisconnect
            yield answer.result()
    except QueueFullError as error:
        raise HTTPException(
            HTTPStatus.SERVICE_UNAVAILABLE, str(error), {"Retry-After": "5"}
        ) from error
    except FeverError as error:
        raise HTTPException(HTTPStatus.BAD_GATEWAY, str(error)) from error
    finally:
        gone.cancel()


async def _until_gone(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass

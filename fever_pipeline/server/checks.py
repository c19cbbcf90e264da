"""One request's claims, queued a few at a time, so that a long text locks nobody out."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from http import HTTPStatus
from typing import Any

from fastapi import HTTPException, Request
from starlette.requests import ClientDisconnect

from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Claim, Result
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.pipeline import texts
from fever_pipeline.server.batcher import Batcher, QueueFullError

_TURN_CLAIMS = 4


def split(text: str, limit: int) -> tuple[list[texts.Piece], list[str]]:
    pieces = texts.pieces(text)
    try:
        claims = texts.claims_of(pieces)
    except FeverError as error:
        raise HTTPException(HTTPStatus.UNPROCESSABLE_ENTITY, str(error)) from error
    if len(claims) > limit:
        detail = (
            f"The text has {len(claims)} statements, and the limit is {limit}. Send it in parts."
        )
        raise HTTPException(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail)
    return pieces, claims


async def turns(
    batcher: Batcher,
    request: Request,
    claims: Sequence[str],
    explain: bool,
    context: ContextPages | None,
) -> AsyncIterator[list[Result]]:
    """Each turn's results. Only the first can be refused for want of room."""
    size = min(_TURN_CLAIMS, batcher.max_queue, len(claims))
    gone = asyncio.ensure_future(_until_gone(request))
    try:
        batcher.check_room(size)
        for turn in batched((Claim(*each) for each in enumerate(claims, 1)), size):
            answer = asyncio.wrap_future(batcher.submit(turn, explain, context))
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

"""How much one request may ask for, and the guard that refuses it before it is read."""

from http import HTTPStatus
from typing import NamedTuple

from fastapi import Request
from fastapi.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class Limits(NamedTuple):
    """The first four are the JSON API's, and the others the page's."""

    json_bytes: int = 256 << 10
    claims: int = 100
    audit_bytes: int = 8 << 20
    answers: int = 100
    form_bytes: int = 20 << 20
    files: int = 20
    text_characters: int = 200_000
    statements: int = 1000


LIMITS = Limits()
FORM_TOO_LARGE = (
    f"The text and sources are over {LIMITS.form_bytes >> 20} MB. Leave some out, or index them "
    "with `fever index`."
)
# What a form adds around its fields, with the results that it has kept.
_FORM_FRAME_BYTES = 12 << 20


class Guard:
    def __init__(self, app: ASGIApp, host: str) -> None:
        self._app = app
        self._is_private = host in _LOOPBACK

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = self._refusal(Request(scope)) if scope["type"] == "http" else None
        reply = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await reply(scope, receive, send)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        # Another site can point its own name at 127.0.0.1, and so read a private corpus.
        if self._is_private and request.url.hostname not in _LOOPBACK:
            return (
                HTTPStatus.BAD_REQUEST,
                "This server is for its own machine. Open it as 127.0.0.1.",
            )
        if "transfer-encoding" in request.headers:
            return (
                HTTPStatus.LENGTH_REQUIRED,
                "The request's size is unknown. Send a Content-Length.",
            )
        size = int(request.headers.get("content-length", 0))
        if request.url.path in ("/", "/save"):
            is_over, detail = size > LIMITS.form_bytes + _FORM_FRAME_BYTES, FORM_TOO_LARGE
        else:
            limit = LIMITS.audit_bytes if request.url.path == "/audit" else LIMITS.json_bytes
            is_over, detail = (
                size > limit,
                f"The request is over {limit >> 10} KB. Send it in parts.",
            )
        return (HTTPStatus.REQUEST_ENTITY_TOO_LARGE, detail) if is_over else None

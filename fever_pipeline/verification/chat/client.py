"""Requests to the one address that the user named."""

import os
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import requests
from tenacity import retry, retry_if_result, stop_after_attempt, wait_exponential

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.network import session

KEY_VARIABLE = "FEVER_VERIFIER_KEY"
_TIMEOUT_SECONDS = (10, 300)
_BUSY = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)
_FIXES: dict[int, str] = {
    HTTPStatus.BAD_REQUEST: "If the prompt is too long, give the server a context of 4,096 tokens",
    HTTPStatus.NOT_FOUND: "Check --verifier-model, and that the address ends in /v1",
    **dict.fromkeys((HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN), f"Check {KEY_VARIABLE}"),
    **dict.fromkeys(_BUSY, "Run the command again when it is less busy"),
}


class ChatClient:
    def __init__(self, address: str) -> None:
        try:
            parts = urlsplit(address)
        except ValueError as error:
            raise FeverError("The verifier's address is malformed. Check it.") from error
        if "@" in parts.netloc or parts.query:
            raise FeverError(
                f"The verifier's address has a password or a query. Put the key in {KEY_VARIABLE}."
            )
        self.address = address.rstrip("/").removesuffix("/chat/completions")
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise FeverError(f"{KEY_VARIABLE} has a character that no key has. Set it again.")

    def complete(self, body: dict[str, Any]) -> Any:
        try:
            response = self._post(body)
        except requests.RequestException as error:
            raise self.failure(
                f"does not answer ({type(error).__name__})", "See that it is running"
            ) from None
        if response.status_code != HTTPStatus.OK:
            fix = _FIXES.get(response.status_code, "Check the address and the server's log")
            raise self.failure(f"answered {response.status_code}", fix, response.text)
        try:
            return response.json()
        except ValueError:
            raise self.failure("did not answer with JSON", "Check the address") from None

    def failure(self, what: str, fix: str, said: str = "") -> FeverError:
        """A server may repeat the key in what it `said`."""
        said = " ".join((said.replace(self._key, "[key]") if self._key else said).split())[:200]
        detail = f" ({said})" if said else ""
        return FeverError(f"The chat server at {self.address} {what}{detail}. {fix}.")

    @retry(
        retry=retry_if_result(lambda response: response.status_code in _BUSY),
        wait=wait_exponential(0.5),
        stop=stop_after_attempt(5),
        retry_error_callback=lambda state: state.outcome and state.outcome.result(),
    )
    def _post(self, body: dict[str, Any]) -> requests.Response:
        with session() as client:
            # A redirect would take the evidence to an address that nobody named.
            return client.post(
                f"{self.address}/chat/completions",
                json=body,
                auth=self._signed,
                timeout=_TIMEOUT_SECONDS,
                allow_redirects=False,
            )

    def _signed(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

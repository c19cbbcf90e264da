"""A polite client for MediaWiki's Action API. Every failure is an error that names its cause."""

import json
import logging
import threading
import time
from collections.abc import Callable
from typing import Any

import requests
import tenacity
from urllib3.exceptions import HTTPError, InvalidHeader
from urllib3.util import Retry

from fever_pipeline.core import network
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.wiki.settings import Wiki

MAX_LAG = 5
_ATTEMPTS = 4
_LONGEST_WAIT_SECONDS = 120
_MAX_REPLY_BYTES = 32 << 20
_MAX_CONTINUATIONS = 60
_PASSING_ERRORS = (
    "maxlag",
    "ratelimited",
    "readonly",
    "internal_api_error",
    "cirrussearch-too-busy",
    "cirrussearch-regex-too-busy",
    "cirrussearch-backend-error",
    "search-error",
    "search-backend",
    "pool-",
    "poolcounter",
)
_backoff = tenacity.wait_exponential(multiplier=0.5)
_log = logging.getLogger(__name__)

Reply = dict[str, Any]


class _RetryableError(Exception):
    """A fault that may be gone on the next try."""

    def __init__(self, cause: str, retry_after: str | None = None) -> None:
        super().__init__(cause)
        try:
            self.wait = Retry().parse_retry_after(retry_after) if retry_after else 0.0
        except InvalidHeader:
            self.wait = 0.0


class _Pace:
    def __init__(self) -> None:
        self.one_at_a_time = threading.Lock()
        self.next_request_at = 0.0


# Wikimedia's sites share one rate limit.
_wikimedia_pace = _Pace()


class MediaWiki:
    def __init__(
        self, wiki: Wiki, cache: Cache, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self.wiki = wiki
        self.requests_sent = 0
        self._cache = cache
        self._sleep = sleep
        self._session = network.session(wiki.contact)
        self._pace = _wikimedia_pace if wiki.is_wikimedia else _Pace()
        if wiki.is_wikimedia and not wiki.contact:
            _log.warning("Wikimedia allows few requests without a contact. Pass --contact EMAIL.")

    @property
    def fingerprint(self) -> str:
        """It changes every `max_age` seconds, so replies and all that was made of them expire."""
        period = self.wiki.max_age
        return digest(2, self.wiki.api_url, period, time.time() // period)

    def query(self, **parameters: str | int) -> Reply:
        """The `query` part of a reply, with all its continuations merged."""
        key = f"wiki:{digest(self.fingerprint, parameters)}"
        replies: list[Reply] = self._cache.get_or_compute(
            [key], [parameters], lambda _: [self._whole(parameters)]
        )
        return replies[0]

    def _whole(self, parameters: dict[str, str | int]) -> Reply:
        merged: Reply = {}
        pages: dict[str, Reply] = {}
        continuation: Reply = {}
        for _ in range(_MAX_CONTINUATIONS):
            reply = self._retried({**parameters, **continuation})
            part: Reply = reply.get("query", {})
            for page in part.pop("pages", []):
                pages.setdefault(page.get("title", ""), {}).update(page)
            merged = part | merged
            # After `batchcomplete`, going on would only fetch more search hits than were wanted.
            if "continue" not in reply or reply.get("batchcomplete"):
                return merged | {"pages": list(pages.values())}
            continuation = reply["continue"]
        raise self._error("its reply never ends", "Tell the wiki's operator")

    def _retried(self, parameters: Reply) -> Reply:
        def wait(state: Any) -> float:
            return float(max(state.outcome.exception().wait, _backoff(state)))

        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception(
                lambda error: (
                    isinstance(error, _RetryableError) and error.wait <= _LONGEST_WAIT_SECONDS
                )
            ),
            stop=tenacity.stop_after_attempt(_ATTEMPTS),
            wait=wait,
            sleep=self._sleep,
            reraise=True,
        )
        try:
            with self._pace.one_at_a_time:
                return retrying(self._request, parameters)
        except _RetryableError as error:
            when = f"in {error.wait:.0f} seconds" if error.wait else "later"
            raise self._error(
                str(error), f"Try again {when}; finished claims are cached"
            ) from error

    def _request(self, parameters: Reply) -> Reply:
        if (early := self._pace.next_request_at - time.monotonic()) > 0:
            self._sleep(early)
        self._pace.next_request_at = time.monotonic() + 60 / self.wiki.requests_per_minute
        self.requests_sent += 1
        fixed: Reply = {"action": "query", "format": "json", "formatversion": 2, "maxlag": MAX_LAG}
        try:
            with self._session.get(
                self.wiki.api_url, params=fixed | parameters, timeout=self.wiki.timeout, stream=True
            ) as response:
                return self._parsed(response, self._body(response))
        except requests.Timeout as error:
            raise _RetryableError(f"it timed out after {self.wiki.timeout:g} seconds") from error
        except (requests.RequestException, HTTPError) as error:
            raise _RetryableError(f"it cannot be reached ({type(error).__name__})") from error

    def _body(self, response: requests.Response) -> bytes:
        """requests' time-out is for each read, so a trickle would otherwise last for ever."""
        deadline = time.monotonic() + self.wiki.timeout
        body = bytearray()
        while block := response.raw.read1(1 << 16, decode_content=True):
            body += block
            if time.monotonic() > deadline:
                raise requests.Timeout
            if len(body) > _MAX_REPLY_BYTES:
                raise self._error(f"its reply is over {_MAX_REPLY_BYTES >> 20} MB", "Check the URL")
        return bytes(body)

    def _parsed(self, response: requests.Response, body: bytes) -> Reply:
        status, retry_after = response.status_code, response.headers.get("Retry-After")
        if status == requests.codes.too_many_requests or status >= requests.codes.server_error:
            raise _RetryableError(f"it answered HTTP {status}", retry_after)
        if not response.ok:
            is_refusal = status == requests.codes.forbidden
            fix = "Pass --contact EMAIL" if is_refusal else "Check that the URL ends in api.php"
            raise self._error(f"it answered HTTP {status}", fix)
        try:
            reply = json.loads(body)
        except ValueError:
            reply = None
        if not isinstance(reply, dict) or not {"error", "query", "batchcomplete", "continue"} & set(
            reply
        ):
            raise self._error(
                "its reply is not the API's JSON", "Check that the URL ends in api.php"
            )
        if error := reply.get("error"):
            code, info = (
                (error.get("code"), error.get("info")) if isinstance(error, dict) else (error, "")
            )
            cause = f"it reports the error {code} ({str(info)[:200]})"
            if str(code).startswith(_PASSING_ERRORS):
                raise _RetryableError(cause, retry_after)
            raise self._error(cause, "Check that its API is open to read and search")
        # An unknown `prop` is only a warning, so such a wiki would look empty.
        if "extracts" in json.dumps(reply.get("warnings", {}).get("query", "")):
            raise self._error(
                "it lacks the TextExtracts extension", "Install it there, or add --index"
            )
        return reply

    def _error(self, cause: str, fix: str) -> FeverError:
        return FeverError(f"The wiki at {self.wiki.host} failed: {cause}. {fix}.")

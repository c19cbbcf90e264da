"""Which wiki to ask, and how politely."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from fever_pipeline.core.errors import FeverError

_LANGUAGE_CODE = re.compile(r"simple|[a-z]{2,3}(-[a-z]+)*")
_WIKIMEDIA_HOST = re.compile(
    r"(?:^|\.)(?:wiki(?:pedia|media|data|books|news|quote|source|versity|voyage|functions|"
    r"mediafoundation)|wiktionary|mediawiki)\.org\.?$"
)
_CONTACT = re.compile(
    r"(?:mailto:)?[\w.+%'-]+@[\w-]+(?:\.[\w-]+)+|https?://[\w-]+\.[!-~]+", re.ASCII
)
# Wikimedia's limits for clients that give a contact, and for those that do not.
_RATE_WITH_CONTACT, _RATE_WITHOUT = 180, 10
_RATE_ELSEWHERE = 600


@dataclass(frozen=True)
class Wiki:
    """A MediaWiki's api.php, or a language code such as `en` for that Wikipedia.

    `contact`, your email address or URL, goes into the User-Agent. `rate` is in requests a minute.
    `max_age` is the most seconds that a reply is reused for; `timeout`, that one is waited for.
    """

    address: str
    contact: str = field(default_factory=lambda: os.environ.get("FEVER_CONTACT", ""))
    rate: float | None = None
    max_age: float = 86_400
    timeout: float = 20

    def __post_init__(self) -> None:
        try:
            parts = urlsplit(self.api_url)
            is_url = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
        except ValueError:
            is_url = False
        if not is_url:
            raise FeverError(
                f"{self.address!r} is not a wiki. Give a language code such as en, or a URL such "
                "as https://wiki.example.org/w/api.php."
            )
        if self.contact and not _CONTACT.fullmatch(self.contact):
            raise FeverError(
                f"The contact {self.contact[:60]!r} is no email address or URL. Give one, in ASCII."
            )
        if min(self.requests_per_minute, self.max_age, self.timeout) <= 0:
            raise FeverError("A wiki's rate, maximum age and time-out must be above 0. Raise them.")

    @property
    def api_url(self) -> str:
        if _LANGUAGE_CODE.fullmatch(self.address):
            return f"https://{self.address}.wikipedia.org/w/api.php"
        return self.address

    @property
    def host(self) -> str:
        return urlsplit(self.api_url).hostname or ""

    @property
    def is_wikimedia(self) -> bool:
        return bool(_WIKIMEDIA_HOST.search(self.host))

    @property
    def requests_per_minute(self) -> float:
        if self.rate is not None:
            return self.rate
        if self.is_wikimedia:
            return _RATE_WITH_CONTACT if self.contact else _RATE_WITHOUT
        return _RATE_ELSEWHERE

"""Pages, FEVER's ids for them, and what a stage may ask of a corpus."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Protocol
from urllib.parse import quote

from fever_pipeline.core.records import Sentence
from fever_pipeline.text.normal_forms import nfc

MAX_PASSAGE_SENTENCES = 100
FEVER_DUMP_DATE = "June 2017"
_WIKIPEDIA = "https://en.wikipedia.org/wiki/"
_ID_ESCAPES = {" ": "_", "(": "-LRB-", ")": "-RRB-", ":": "-COLON-"}
_ESCAPED = re.compile("|".join(_ID_ESCAPES.values()))
_UNESCAPED = {escape: character for character, escape in _ID_ESCAPES.items()}
_QUALIFIER = re.compile(r"\s+\(([^()]*)\)$")


class Origin(StrEnum):
    """An article opens with its subject and is found by its title. The others are found by
    their sentences: a row of a file of texts, and a passage of a document."""

    ARTICLE = "article"
    RECORD = "record"
    DOCUMENT = "document"


class Line(NamedTuple):
    number: int
    text: str
    links: Sequence[str] = ()
    quote: str = ""
    source_line: int = 0


@dataclass(frozen=True, slots=True)
class Page:
    """An article, or a passage of a long document. `tokenised` marks a page of FEVER's dump."""

    id: str
    title: str
    lines: Sequence[Line]
    aliases: Sequence[str] = ()
    source: str = ""
    place: str = ""
    tokenised: bool = False
    origin: Origin = Origin.ARTICLE

    def sentence(self, line: Line) -> Sentence:
        return Sentence(
            self.id,
            line.number,
            line.text,
            0.0,
            self.title,
            self.source,
            self.place,
            None,
            line.quote,
            line.source_line,
        )


class PageSource(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def pages(self, ids: Sequence[str]) -> list[Page]:
        """These pages, in order and in normal spelling. An unknown id is an error."""

    def existing(self, ids: Sequence[str]) -> list[Page]:
        """Those of these pages that there are."""

    def matching(self, text: str, limit: int) -> list[str]:
        """The ids of the pages that best match a text."""

    def named(self, names: Sequence[str], context: str) -> Mapping[str, Sequence[Page]]:
        """The pages that each name may mean, where `context` tells namesakes apart."""


def page_id(title: str) -> str:
    """FEVER's id for a title. It is NFD, as in the gold files, which are compared exactly."""
    for character, escape in _ID_ESCAPES.items():
        title = title.replace(character, escape)
    return unicodedata.normalize("NFD", title)


def page_title(identifier: str) -> str:
    return nfc(_ESCAPED.sub(lambda match: _UNESCAPED[match[0]], identifier))


def is_fevers_corpus(evidence: Sequence[Sentence]) -> bool:
    """Whether these sentences are from the dump that FEVER's annotators read."""
    return bool(evidence) and all(
        each.place == FEVER_DUMP_DATE and each.source.startswith(_WIKIPEDIA) for each in evidence
    )


def wikipedia_url(title: str) -> str:
    return _WIKIPEDIA + quote(title.replace(" ", "_"), safe="/(),:")


def split_title(title: str) -> tuple[str, str]:
    """'Brick (film)' is the name 'Brick' with the qualifier 'film'."""
    match = _QUALIFIER.search(title)
    return (title[: match.start()], match[1]) if match else (title, "")

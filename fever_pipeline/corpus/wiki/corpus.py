"""A live wiki as a corpus: its titles, its search, and the leads of its pages."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.pages import Line, Page, page_id, page_title
from fever_pipeline.corpus.wiki.client import MediaWiki, Reply
from fever_pipeline.corpus.wiki.extracts import extract_sentences
from fever_pipeline.text.normal_forms import nfc

MAX_QUERY_CHARACTERS = 300
TITLES_PER_REQUEST = 50
EXTRACTS_PER_REQUEST = 20
_MAX_TITLE_BYTES = 255
_MAX_LIST_BYTES = 2200
_NOT_IN_TITLES = re.compile(r"[#<>\[\]|{}\x00-\x1f]")
_WORD = re.compile(r"\w+(?:['.]\w+)*")
_REMEMBERED_PAGES = 2000
_EXTRACTS: dict[str, Any] = {
    "prop": "extracts|info",
    "inprop": "url",
    "explaintext": 1,
    "exlimit": "max",
}


class WikiCorpus:
    def __init__(self, client: MediaWiki, cache: Cache) -> None:
        self.client = client
        self._cache = cache
        # Also without a cache, the selector must not fetch what the retriever just did.
        self._recent: dict[str, Reply] = {}

    @property
    def fingerprint(self) -> str:
        return self.client.fingerprint

    def search(self, text: str, limit: int) -> list[str]:
        """Titles of the pages with all these words. Punctuation, AND and OR would be syntax."""
        query = " ".join(_WORD.findall(nfc(text).lower()))
        if not query or len(query) > MAX_QUERY_CHARACTERS:
            return []
        reply = self.client.query(
            generator="search",
            gsrsearch=query,
            gsrwhat="text",
            gsrnamespace=0,
            gsrlimit=limit,
            redirects=1,
        )
        hits = sorted(
            filter(_is_article, reply["pages"]), key=lambda page: page.get("index", limit)
        )
        return [page["title"] for page in hits]

    def existing(self, ids: Sequence[str]) -> list[Page]:
        return list(self.leads(list(map(page_title, ids))).values())

    def matching(self, text: str, limit: int) -> list[str]:
        return list(map(page_id, self.search(text, limit)))

    def resolve(self, names: Iterable[str]) -> dict[str, str]:
        """In one request, the article that each of the first 50 names leads to, if any."""
        return {name: page["title"] for name, page in self._look_up(names).items()}

    def named(self, names: Sequence[str], context: str) -> dict[str, list[Page]]:
        found = self._look_up(names[:EXTRACTS_PER_REQUEST], exintro=1, **_EXTRACTS)
        return {name: [self._page(reply)] for name, reply in found.items()}

    def pages(self, ids: Sequence[str]) -> list[Page]:
        titles = [page_title(identifier) for identifier in ids]
        found = self.leads(titles)
        if gone := [title for title in titles if title not in found]:
            raise FeverError(
                f"The wiki at {self.client.wiki.host} has no page {gone[0]!r}. Run `fever "
                "retrieve` again."
            )
        return [found[title] for title in titles]

    def leads(self, titles: Sequence[str]) -> dict[str, Page]:
        fingerprint = self.fingerprint
        keys = {title: f"wiki:{digest(fingerprint, title)}" for title in titles}
        known = self._cache.get(keys.values()) | {
            k: self._recent[k] for k in keys.values() if k in self._recent
        }
        wanted = [title for title, key in keys.items() if key not in known]
        for start in range(0, len(wanted), EXTRACTS_PER_REQUEST):
            fetched = self._fetch(wanted[start : start + EXTRACTS_PER_REQUEST])
            entries = {keys[title]: reply for title, reply in fetched.items()}
            self._cache.put(entries)
            known |= entries
        self._recent = dict(list((self._recent | known).items())[-_REMEMBERED_PAGES:])
        return {title: self._page(known[key]) for title, key in keys.items() if key in known}

    def _fetch(self, titles: list[str]) -> dict[str, Reply]:
        found = self._look_up(titles, is_exhaustive=True, exintro=1, **_EXTRACTS)
        # A page that opens with a heading has no lead, and would otherwise seem to say nothing.
        if leadless := [
            title for title, page in found.items() if not page.get("extract", "").strip()
        ]:
            starts = self._look_up(leadless, is_exhaustive=True, exchars=1200, **_EXTRACTS)
            found |= {title: page | {"by_length": True} for title, page in starts.items()}
        return found

    def _look_up(
        self, names: Iterable[str], is_exhaustive: bool = False, **properties: Any
    ) -> dict[str, Reply]:
        sent = [name for name in dict.fromkeys(names) if _may_be_title(name)][:TITLES_PER_REQUEST]
        # Web servers refuse long URLs.
        while not is_exhaustive and len("|".join(sent).encode()) > _MAX_LIST_BYTES:
            sent.pop()
        if not sent:
            return {}
        reply = self.client.query(titles="|".join(map(nfc, sent)), redirects=1, **properties)
        renamed = {
            each["from"]: each["to"]
            for kind in ("normalized", "redirects")
            for each in reply.get(kind, [])
        }
        articles = {page["title"]: page for page in reply["pages"] if _is_article(page)}
        found = {}
        for name in sent:
            title = nfc(name)
            for _ in renamed:
                title = renamed.get(title, title)
            if title in articles:
                found[name] = articles[title]
        return found

    def _page(self, reply: Reply) -> Page:
        if "extract" not in reply:
            raise FeverError(
                f"The wiki at {self.client.wiki.host} sent no text for {reply['title']!r}. "
                "Install the TextExtracts extension there, or add --index."
            )
        sentences = extract_sentences(reply["extract"], reply.get("by_length", False))
        return Page(
            page_id(reply["title"]),
            reply["title"],
            [Line(number, text) for number, text in enumerate(sentences)],
            source=reply.get("fullurl", self.client.wiki.api_url),
            place=f"revision {reply.get('lastrevid', 'unknown')}",
        )


def _may_be_title(name: str) -> bool:
    return 0 < len(name.encode()) <= _MAX_TITLE_BYTES and not _NOT_IN_TITLES.search(name)


def _is_article(page: Reply) -> bool:
    return page.get("ns") == 0 and "missing" not in page and "invalid" not in page

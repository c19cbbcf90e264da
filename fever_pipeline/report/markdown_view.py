"""A Markdown text as safe HTML, in which each run of words knows where it stands in the text."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.token import Token
from markupsafe import Markup

from fever_pipeline.documents.markdown import shown_tokens
from fever_pipeline.text.alignment import line_starts

_ADDRESS = re.compile(r"[*_`~]*\]\((?:[^()\n]|\([^()\n]*\))*\)")
# The page's own headings come first, and a statement is a link itself.
_TAGS = {"h1": "h3", "h2": "h3", "h3": "h4", "a": "cite"}


class Run(NamedTuple):
    """A line break is the run "\\n"."""

    words: str
    start: int


def markdown_view(text: str) -> Iterator[Markup | Run]:
    return _View(text).of(shown_tokens(text))


class _View:
    def __init__(self, text: str) -> None:
        self._text = text
        self._lines = [*line_starts(text), len(text)]
        self._at, self._block_end = 0, len(text)

    def of(self, tokens: Sequence[Token]) -> Iterator[Markup | Run]:
        for token in tokens:
            if token.map:
                first, last = (self._lines[min(n, len(self._lines) - 1)] for n in token.map)
                self._at, self._block_end = max(self._at, first), last
            yield from self._of_token(token)

    def _of_token(self, token: Token) -> Iterator[Markup | Run]:
        match token.type:
            case "inline" | "image":
                yield from self.of(token.children or ())
            case "text":
                yield from self._runs(token.content)
            case "text_special":
                is_written = self._text.find(token.markup, self._at, self._block_end) >= 0
                yield Run(token.content, self._find(token.markup if is_written else token.content))
            case "softbreak" | "hardbreak":
                yield Run("\n", self._at)
            case "code_inline":
                yield from self._verbatim("code", token.content)
            case "fence":
                self._find(token.markup + token.info)
                yield from self._verbatim("pre", token.content)
            case "list_item_open":
                self._find(token.info + token.markup)
                yield Markup('<li value="{}">').format(token.info) if token.info else Markup("<li>")
            case _ if not token.hidden:
                tag = _TAGS.get(token.tag, token.tag)
                yield Markup("</{}>" if token.nesting < 0 else "<{}>").format(tag)
        if token.type in ("link_close", "image") and (
            address := _ADDRESS.match(self._text, self._at)
        ):
            self._at = address.end()

    def _verbatim(self, tag: str, words: str) -> Iterator[Markup | Run]:
        yield Markup("<{}>").format(tag)
        yield from self._runs(words)
        yield Markup("</{}>").format(tag)

    def _runs(self, words: str) -> Iterator[Run]:
        """Where the parser has changed something, such as a line's end, word by word."""
        is_whole = self._text.find(words, self._at, self._block_end) >= 0
        for each in [words] if is_whole else re.split(r"(\W)", words):
            if each:
                yield Run(each, self._find(each) if is_whole or each.strip() else self._at)

    def _find(self, words: str) -> int:
        if (start := self._text.find(words, self._at, self._block_end)) < 0:
            return self._at
        self._at = start + len(words)
        return start

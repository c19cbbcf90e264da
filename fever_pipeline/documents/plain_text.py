"""Plain text: paragraphs, list items and underlined headings."""

import re
from collections.abc import Iterator

from fever_pipeline.documents.blocks import LINE_BREAK, Block, Document, Kind
from fever_pipeline.formats.decoding import decode
from fever_pipeline.formats.fields import lines_of
from fever_pipeline.text.sentences import is_wrapped

_ITEM = re.compile(r"(\s*)(?:[-*+\u2022\u25cf\u25e6]|\d{1,3}[.)]|\(?[a-z]\))\s+")
_RULE = re.compile(r"([-=~^*_#])\1{2,}")
_LONGEST_HEADING = 100


def read_text(data: bytes, name: str) -> Document:
    return Document(text_blocks(decode(data, name)))


def text_blocks(text: str) -> Iterator[Block]:
    lines: list[str] = []
    block = Block(Kind.PARAGRAPH, "")
    underlines: dict[str, int] = {}
    for number, raw in enumerate(lines_of(text), 1):
        line, item = raw.strip(), _ITEM.match(raw)
        rule = _RULE.fullmatch(line)
        if rule and len(lines) == 1 and len(lines[0]) <= _LONGEST_HEADING and lines[0][-1] != ".":
            level = underlines.setdefault(rule[1], len(underlines) + 1)
            block = block._replace(kind=Kind.HEADING, level=level)
        may_go_on = lines and line and not (rule or item)
        if may_go_on and (raw[0].isspace() or is_wrapped(lines[-1], line)):
            lines.append(line)
            continue
        if lines:
            yield block._replace(text=LINE_BREAK.join(lines))
        lines = [raw[item.end() :].strip() if item else line] if line and not rule else []
        lines = list(filter(None, lines))
        level = 1 + len(item[1].expandtabs(4)) if item else 0
        block = Block(Kind.ITEM if item else Kind.PARAGRAPH, "", number, level=level)
    if lines:
        yield block._replace(text=LINE_BREAK.join(lines))

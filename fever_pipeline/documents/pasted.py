"""A string that may be plain text, Markdown or HTML: a chatbot's answer, or its context."""

import re
from collections.abc import Iterator

from fever_pipeline.documents.blocks import LINE_BREAK, Block, Kind
from fever_pipeline.documents.json_records import json_values, record_blocks
from fever_pipeline.documents.markdown import pasted_markdown
from fever_pipeline.documents.ticks import after_bullet
from fever_pipeline.text.sentences import ends_sentence, is_wrapped, runs_on

_JSON_OPENING = re.compile(r"""(?:\[\s*)?\{\s*["']""")
_BULLET = re.compile(
    r"\s*(?:[\u2022\u2023\u2190-\u21ff\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]|\d(?=\ufe0f))[\ufe0f\u20e3]*\s*"
)


def context_blocks(text: str) -> Iterator[Block]:
    """A context may also be JSON, or hold some, as a tool's result in a prompt does."""
    if values := json_values(text):
        yield from record_blocks(values)
        return
    for block in pasted_blocks(text):
        opening = _JSON_OPENING.search(block.text) if block.kind is not Kind.ROW else None
        if opening and (values := json_values(block.text[opening.start() :])):
            yield block._replace(text=block.text[: opening.start()])
            yield from record_blocks(values)
        else:
            yield block


def pasted_blocks(text: str) -> Iterator[Block]:
    """Markdown's blocks, parted again at emoji bullets and where each line is a statement."""
    for block in pasted_markdown(text):
        if block.kind not in (Kind.PARAGRAPH, Kind.ITEM):
            yield block
            continue
        lines = [line for line in block.text.split(LINE_BREAK) if line.strip()]
        goes_on = is_wrapped if any(map(ends_sentence, lines)) else runs_on
        parts: list[Block] = []
        for number, line in enumerate(lines):
            if bullet := _BULLET.match(line):
                words = after_bullet(bullet[0], line[bullet.end() :])
                parts.append(Block(Kind.ITEM, words, level=block.level + 1))
            elif (
                number and goes_on(lines[number - 1], line) and is_wrapped(lines[number - 1], line)
            ):
                parts[-1] = parts[-1]._replace(text=f"{parts[-1].text} {line}")
            else:
                parts.append(block._replace(text=line, line=0))
        yield from parts

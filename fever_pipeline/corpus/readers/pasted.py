"""A string that may be plain text, Markdown or HTML: a chatbot's answer, or its context."""

import re
from collections.abc import Iterator

from fever_pipeline.corpus.readers.blocks import LINE_BREAK, Block, Kind
from fever_pipeline.corpus.readers.markdown import markdown_document
from fever_pipeline.text.sentences import ends_sentence, is_wrapped, runs_on

_BULLET = re.compile(
    r"\s*(?:[\u2022\u2023\u2190-\u21ff\u25a0-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]|\d(?=\ufe0f))[\ufe0f\u20e3]*\s*"
)


def pasted_blocks(text: str) -> Iterator[Block]:
    """Markdown's blocks, parted again at emoji bullets and where each line is a statement."""
    for block in markdown_document(text, indents_are_code=False).blocks:
        if block.kind not in (Kind.PARAGRAPH, Kind.ITEM):
            yield block
            continue
        lines = [line for line in block.text.split(LINE_BREAK) if line.strip()]
        goes_on = is_wrapped if any(map(ends_sentence, lines)) else runs_on
        parts: list[Block] = []
        for number, line in enumerate(lines):
            if bullet := _BULLET.match(line):
                parts.append(Block(Kind.ITEM, line[bullet.end() :], level=block.level + 1))
            elif (
                number and goes_on(lines[number - 1], line) and is_wrapped(lines[number - 1], line)
            ):
                parts[-1] = parts[-1]._replace(text=f"{parts[-1].text} {line}")
            else:
                parts.append(block._replace(text=line, line=0))
        yield from parts

"""From a document's blocks to evidence sentences that each stand alone.

A row reads "Column: value; Column: value", an item "Lead-in: item", and every sentence has the
path of its headings. These are the forms that the verifier was trained on.
"""

import re
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from fever_pipeline.documents.blocks import CELL_BREAK, LINE_BREAK, PAGE_BREAK, Block, Kind
from fever_pipeline.documents.ticks import in_words
from fever_pipeline.text.normal_forms import shortened, tidy
from fever_pipeline.text.sentences import (
    CITATION_MARK,
    ends_sentence,
    sentence_spans,
    split_sentences,
)

MAX_SENTENCE_CHARACTERS = 1000
_ROW_CHARACTERS = 320
_KEY_CHARACTERS = 100
_LEAD_CHARACTERS = 160
_LABEL_WORDS = 12
_ANNOUNCES_A_LIST = re.compile(r"\b(?:following|follows|below|these (?:steps|are))\b", re.I)
_CONTENTS = re.compile(r"(?:table of )?contents", re.I)
_LABEL = re.compile(r"[^:.]{2,60}(?=: )")
_CLAUSE_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3})+(?= [A-Z])")
_TRAILING_CITATION = re.compile(rf"(?<=[.,;!?])(?:{CITATION_MARK.pattern})+")
_POWER = re.compile(r"(?<=\w)[\u207b\u2070\u00b9\u00b2\u00b3\u2074-\u2079]+")


class Evidence(NamedTuple):
    """`text` is what models read, and `quote` the source's own words where they differ."""

    text: str
    quote: str
    headings: tuple[str, ...]
    caption: str
    line: int
    page: int
    sheet: str = ""


def evidence(blocks: Iterable[Block]) -> Iterator[Evidence]:
    opening = Block(Kind.SHEET, "")

    def sheet_of(block: Block) -> Block:
        nonlocal opening
        opening = block if block.kind is Kind.SHEET else opening
        return opening

    for sheet, own in groupby(blocks, sheet_of):
        above = (sheet.text,) * bool(sheet.text)
        for each in _evidence(block for block in own if block.kind is not Kind.SHEET):
            yield each._replace(headings=above + each.headings, sheet=sheet.caption)


def _evidence(blocks: Iterable[Block]) -> Iterator[Evidence]:
    headings: list[Block] = []
    # What introduces the items of deeper lists, by the level of the block that says it.
    leads: dict[int, str] = {}
    unused: Block | None = None
    for block in blocks:
        if block.kind is Kind.HEADING and _CONTENTS.fullmatch(tidy(block.text)):
            continue
        if (
            block.kind is Kind.HEADING
            and block.text.rstrip().endswith(".")
            and len(block.text.split()) > _LABEL_WORDS
        ):
            block = block._replace(kind=Kind.ITEM, level=1)  # A sentence, styled to be numbered.
        if block.kind is Kind.HEADING:
            if unused and unused.level >= block.level:
                yield from _stated(unused, headings[:-1])
            headings = [*(each for each in headings if each.level < block.level), block]
            leads, unused = {}, block
            continue
        unused = None
        path = tuple(tidy(each.text) for each in headings)
        if block.kind is Kind.ROW:
            for text, quote in row_parts(block):
                yield Evidence(_plain(text), quote, path, block.caption, block.line, block.page)
            continue
        sentences = list(_sentences(block))
        lead = ""
        if block.kind not in (Kind.NOTE, Kind.CODE):
            leads = {level: text for level, text in leads.items() if level < block.level}
            lead = leads[max(leads)] if leads and block.kind is Kind.ITEM else ""
            if sentences and (own := _lead_in(block, [text for text, _, _ in sentences], lead)):
                leads[block.level] = own
        for position, (words, line, page) in enumerate(sentences):
            clause = _CLAUSE_NUMBER.match(sentences[0][0])
            if position and (clause or block.kind is Kind.ITEM):
                label = clause or _LABEL.match(sentences[0][0])
                lead = label[0] if label else ""
            text = _plain(f"{lead}: {words}" if lead else words)
            yield Evidence(text, words if text != words else "", path, "", line, page)
    if unused:
        yield from _stated(unused, headings[:-1])


def _stated(heading: Block, above: Sequence[Block]) -> Iterator[Evidence]:
    """A heading with nothing under it is in no title, so it is a sentence of its own."""
    path = tuple(tidy(each.text) for each in above)
    for words, line, page in _sentences(heading):
        yield Evidence(_plain(words), "", path, "", line, page)


def _sentences(block: Block) -> Iterator[tuple[str, int, int]]:
    """Each sentence with the line and page on which it starts."""
    text, line, page, counted = block.text, block.line, block.page, 0
    is_code = block.kind is Kind.CODE
    for start, end in [(0, len(text))] if is_code else sentence_spans(text):
        line += text.count(LINE_BREAK, counted, start) if line else 0
        page += text.count(PAGE_BREAK, counted, start) if page else 0
        counted = start
        words = tidy(text[start:end])
        limit = _ROW_CHARACTERS if is_code else MAX_SENTENCE_CHARACTERS
        for part in textwrap.wrap(words, limit) if len(words) > limit else [words]:
            if any(character.isalnum() for character in part):
                yield part, line, page


def _lead_in(block: Block, sentences: Sequence[str], outer: str) -> str:
    """What this block would say to introduce a list that follows it."""
    last = sentences[-1]
    is_label = len(last.split()) <= _LABEL_WORDS and not ends_sentence(last)
    announces = last.endswith(":") or is_label or _ANNOUNCES_A_LIST.search(last)
    if block.kind is not Kind.ITEM:
        return _shortened(last, _LEAD_CHARACTERS) if announces else ""
    own = last if announces and len(last.split()) > 3 else sentences[0]
    whole = f"{outer}: {own}" if outer else own
    return _shortened(whole if len(whole) <= _LEAD_CHARACTERS else own, _LEAD_CHARACTERS)


def _shortened(text: str, limit: int) -> str:
    return shortened(text.rstrip(":.,; "), limit)


def row_parts(row: Block) -> Iterator[tuple[str, str]]:
    """(text, quote) for the whole row, or if it is wide for parts that each repeat its key."""
    cells = [(column.rstrip(": "), _joined(value)) for column, value in row.cells]
    if len(whole := _written(cells)) <= _ROW_CHARACTERS:
        yield whole, row.text
        return
    # A number alone does not say what a row is about, so the key takes the next cell too.
    size = 1 if len(cells) < 3 or any(c.isalpha() for c in cells[0][1]) else 2
    key = cells[:size] if len(cells) > 1 else []
    if len(_written(key)) > _KEY_CHARACTERS:
        key, size = [(cells[0][0], _shortened(cells[0][1], _KEY_CHARACTERS))], 0
    part: list[tuple[str, str]] = []
    for column, value in row.cells[size if key else 0 :]:
        for sentence in _cell_sentences(value):
            named = column.rstrip(": ")
            if part and len(_written([*key, *part, (named, sentence)])) > _ROW_CHARACTERS:
                yield _written([*key, *part]), " | ".join(v for _, v in [*key, *part])
                part = []
            if part and named and part[-1][0] == named:
                part[-1] = named, _joined(part[-1][1] + CELL_BREAK + sentence)
            else:
                part.append((named, sentence))
    yield _written([*key, *part]), " | ".join(value for _, value in [*key, *part])


def _cell_sentences(value: str) -> Iterator[str]:
    for paragraph in value.split(CELL_BREAK):
        for sentence in split_sentences(paragraph):
            yield from textwrap.wrap(sentence, MAX_SENTENCE_CHARACTERS)


def _joined(value: str) -> str:
    """A cell's paragraphs on one line."""
    parts = [in_words(tidy(part)) for part in value.split(CELL_BREAK) if part.strip()] or [""]
    return " ".join([*(p if p[-1:] in ".,:;!?" else f"{p}," for p in parts[:-1]), parts[-1]])


def _written(cells: Sequence[tuple[str, str]]) -> str:
    return "; ".join(f"{column}: {value}" if column else value for column, value in cells)


def _plain(text: str) -> str:
    """Without citation marks, and with powers spelt out: tokenizers read 10\u00b3 as 103."""
    text = _TRAILING_CITATION.sub("", text)
    return _POWER.sub(lambda power: "^" + unicodedata.normalize("NFKC", power[0]), text)

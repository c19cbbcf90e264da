"""Records of Wikipedia's dumps: FEVER's of June 2017, and today's Cirrus search dumps."""

from collections.abc import Mapping
from typing import Any

from fever_pipeline.corpus.pages import Line, Page, page_id, page_title, wikipedia_url
from fever_pipeline.text.normal_forms import nfc
from fever_pipeline.text.sentences import split_sentences

_LEAD_CHARACTERS = 2000


def parse_lines(lines: str) -> list[Line]:
    """Parse rows of `number, sentence, anchor, target, ...`, keeping the dump's own numbers."""
    parsed: dict[int, Line] = {}
    for row in lines.split("\n"):
        number, *columns = row.split("\t")
        # A row without a number is the tail of a link that held a line break.
        if columns and number.strip().isdecimal() and len(number) < 10 and columns[0].strip():
            line = Line(int(number), columns[0], [link for link in columns[2::2] if link])
            parsed.setdefault(line.number, line)
    return list(parsed.values())


def fever_page(record: Mapping[str, Any]) -> Page | None:
    lines = parse_lines(nfc(record["lines"]))
    if not (record["id"] and lines):
        return None
    return Page(page_id(record["id"]), page_title(record["id"]), lines, tokenised=True)


def cirrus_page(record: Mapping[str, Any]) -> Page | None:
    """An article's lead, as in FEVER, with its redirects as aliases."""
    if record["namespace"] != 0:
        return None
    if record.get("opening_text"):
        sentences = split_sentences(record["opening_text"])
    else:
        text = record.get("text") or ""
        sentences = split_sentences(text[:_LEAD_CHARACTERS])
        if len(text) > _LEAD_CHARACTERS:
            del sentences[-1:]
    if not sentences:
        return None
    title = nfc(record["title"])
    wiki = record.get("wiki", "")
    return Page(
        page_id(title),
        title,
        [Line(number, text) for number, text in enumerate(sentences)],
        [nfc(each["title"]) for each in record.get("redirect") or () if each["namespace"] == 0],
        source=wikipedia_url(title) if wiki == "enwiki" else "",
        place=f"revision {record['version']}" if "version" in record else "",
    )

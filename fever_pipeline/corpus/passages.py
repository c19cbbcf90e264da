"""Documents as pages: one for each heading, table or PDF page, and none too long to rank."""

import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby

from fever_pipeline.core.batching import batched
from fever_pipeline.corpus.pages import MAX_PASSAGE_SENTENCES, Line, Origin, Page
from fever_pipeline.documents.blocks import Block, Document, Kind
from fever_pipeline.documents.evidence import evidence
from fever_pipeline.text.normal_forms import name_key, tidy

_MAX_HEADING_CHARACTERS = 120


def passages(
    identifier: str, source: str, document: Document, fallback_title: str = ""
) -> Iterator[Page]:
    """The first passage has the document's id; the others add #2, #3 and so on."""
    blocks = document.blocks
    own = _opening_heading(blocks) if isinstance(blocks, Sequence) else ""
    title = _short(document.title or own or fallback_title)
    count = 0
    for (headings, caption, page, sheet), found in groupby(
        evidence(blocks), lambda e: (e.headings, e.caption, e.page, e.sheet)
    ):
        path = [title, *map(_short, (*headings, caption))]
        names = list({name_key(name): name for name in path if name}.values())
        place = f"{document.page_word} {page}" if page else _short(headings[-1]) if headings else ""
        place = f"sheet {sheet}" if sheet else place
        lines = (Line(n, each.text, (), each.quote, each.line) for n, each in enumerate(found))
        for batch in batched(lines, MAX_PASSAGE_SENTENCES):
            count += 1
            yield Page(
                identifier if count == 1 else f"{identifier}#{count}",
                " > ".join(names),
                batch,
                [names[0], names[-1]] if len(names) > 1 else [],
                source,
                place,
                origin=Origin.DOCUMENT,
            )


def _opening_heading(blocks: Sequence[Block]) -> str:
    """A first heading that outranks all the others is the title, if little comes before it."""
    headings = [(i, block) for i, block in enumerate(blocks) if block.kind is Kind.HEADING]
    if not headings or headings[0][0] > 3:
        return ""
    position, first = headings[0]
    is_top = all(block.level > first.level for _, block in headings[1:])
    return first.text if is_top and (position == 0 or len(headings) > 1) else ""


def _short(heading: str) -> str:
    heading = tidy(heading)
    is_long = len(heading) > _MAX_HEADING_CHARACTERS
    return textwrap.wrap(heading[:1000], _MAX_HEADING_CHARACTERS)[0] if is_long else heading

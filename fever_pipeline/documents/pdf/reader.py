"""PDF pages as liteparse lays them out, each piece with its box and the size of its type."""

import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import liteparse
import pypdfium2

from fever_pipeline.core.errors import FeverError
from fever_pipeline.documents.blocks import CELL_BREAK, Document
from fever_pipeline.documents.pdf.flow import Piece, flowed
from fever_pipeline.documents.pdf.hyphens import Hyphens
from fever_pipeline.documents.pdf.margins import has_lost_text, running_items
from fever_pipeline.documents.pdf.marks import Edit, edits
from fever_pipeline.documents.pdf.ruled_tables import lift_ruled_tables
from fever_pipeline.documents.table_rows import CAPTION, Cell, GridRow
from fever_pipeline.documents.visibility import raised

MAX_PAGES = 5000
_CAPTION_REACH = 40
_STRUCK = re.compile(r"~~[^~]{1,2000}~~")
_EMPHASIS = re.compile(r"(?<!\\)(\*{1,3})(?=\S)([^*]{1,2000}?)(?<!\\)\1")
_RAISED = re.compile(r"\^\{([^{}]{1,20})\}")
_FORMULA = re.compile(r"\$([^$]{0,200}[\^_]\{[^$]{0,200})\$")
_CONTENTS_LINE = re.compile(r"(?:\. ?){8}\s*\w{1,4}\b")
_BULLET = re.compile(r"\s*[\u25cf\u2022\u25cb\u25a0\uf0b7]\s*")


def read_pdf(data: bytes, name: str) -> Document:
    # Given anything else, liteparse would look for a program to convert it.
    if b"%PDF-" not in data[:1024]:
        raise FeverError("it is not a PDF. Give it the ending of its real format.")
    data = data[data.index(b"%PDF-") :]
    with pypdfium2.PdfDocument(data) as pdf:
        if (count := len(pdf)) > MAX_PAGES:
            raise FeverError(f"it has {count:,} pages, and the limit is {MAX_PAGES:,}. Split it.")
        texts, marks, tables = [], [], []
        for number, page in enumerate(pdf, 1):
            letters = page.get_textpage()
            texts.append(letters.get_text_range())
            marks.append(edits(page, letters, texts[-1]))
            tables.append(lift_ruled_tables(page, letters, number, marks[-1]))
        if any(tables):
            pdf.save(rest := io.BytesIO())
            data = rest.getvalue()
    pages = _parse(data, keep_margins=False)
    running = running_items(pages)
    if lossy := {page.page_num for page in pages if has_lost_text(page, running)}:
        whole = {page.page_num: page for page in _parse(data, keep_margins=True)}
        pages = [whole[page.page_num] if page.page_num in lossy else page for page in pages]
    read = {page.page_num for page in pages if page.text_items or tables[page.page_num - 1]}
    gaps = [
        f"page {number} has no text. If it is a picture, run it through OCR"
        for number in range(1, count + 1)
        if number not in read
    ]
    sizes: Counter[float] = Counter()
    for item in (item for page in pages for item in page.text_items):
        sizes[_size(item)] += len(item.text)
    pieces: list[Piece] = []
    for page in pages:
        laid_out = list(_pieces(page, marks[page.page_num - 1], running))
        pieces += _with_tables(laid_out, tables[page.page_num - 1])
    # A PDF's own title is too often that of its template, so none is declared.
    body_size = max(sizes, key=sizes.__getitem__, default=0)
    return Document(flowed(pieces, body_size, Hyphens(texts)), gaps=gaps)


def _parse(data: bytes, keep_margins: bool) -> list[Any]:
    parser = liteparse.LiteParse(
        ocr_enabled=False,
        max_pages=MAX_PAGES,
        quiet=True,
        extract_blocks=True,
        extract_links=False,
        keep_headers_footers=keep_margins,
    )
    return list(parser.parse(data).pages)


def _with_tables(pieces: list[Piece], tables: list[Piece]) -> list[Piece]:
    """Each goes beside the piece that is nearest above or below it, which may be its caption."""
    for table in tables:
        gaps = {
            i: (not CAPTION.match(piece.text) or gap > _CAPTION_REACH, gap)
            for i, piece in enumerate(pieces)
            if piece.indent < table.right and table.left < max(piece.right, piece.left + 1)
            for gap in [max(piece.top - table.bottom, table.top - piece.bottom)]
        }
        if not gaps:
            pieces.append(table)
            continue
        nearest = min(gaps, key=gaps.__getitem__)
        pieces.insert(nearest + (pieces[nearest].top < table.top), table)
    return pieces


def _pieces(
    page: Any, marks: list[Edit], running: set[tuple[int, float, float]]
) -> Iterator[Piece]:
    def plain(text: str) -> str:
        text = _EMPHASIS.sub(r"\2", _STRUCK.sub("", text))
        text = _FORMULA.sub(lambda formula: _plain_formula(formula[1]), text)
        for mark in marks:
            text = mark.apply(text)
        return re.sub(r"\\([*_#|\[\]$~`])", r"\1", text).strip()

    for block in page.blocks or ():
        box = block.bbox
        text = plain(block.text or " ".join(block.lines or ()))
        if box is None or not (text or block.rows) or _CONTENTS_LINE.search(text):
            continue
        inside = [
            item
            for item in page.text_items
            if box.x - 1 <= item.x <= box.x + box.width
            and box.y - 1 <= item.y <= box.y + box.height
        ]
        if inside and all((page.page_num, item.x, item.y) in running for item in inside):
            continue
        text = _without_footnote_marks(text, inside)
        # A block's box may take in a table beside it, so its first and last lines are looked up.
        first = _line(inside, text.startswith, slice(40))
        last = _line(inside, text.endswith, slice(-40, None))
        size = _size(first or max(inside, key=lambda item: len(item.text))) if inside else 0.0
        start, end = first or box, last or box
        rows = [
            GridRow(
                [Cell(_BULLET.sub(CELL_BREAK, plain(cell.text)).strip()) for cell in row],
                page=page.page_num,
            )
            for row in [block.header, *(block.rows or ())]
            if row
        ]
        if not (text or rows):
            continue
        edges = start.x, start.y, end.x + end.width, end.y + end.height
        yield Piece(block.kind, text, page.page_num, *edges, size, block.marker or "", rows)


def _line(items: list[Any], fits: Callable[[str], bool], part: slice) -> Any:
    fitting = [item for item in items if len(item.text) > 12 and fits(item.text.strip()[part])]
    return max(fitting, key=lambda item: len(item.text), default=None)


def _without_footnote_marks(text: str, items: list[Any]) -> str:
    """liteparse may move a small raised number to the end of its line."""
    tallest = max(map(_size, items), default=0)
    for item in items:
        if (mark := item.text.strip()).isdecimal() and _size(item) < 0.8 * tallest:
            text = re.sub(rf"(?<=[a-z ][a-z:.,)]){mark}(?=\s|$)", "", text, count=1)
    return text


def _size(item: Any) -> float:
    """A line's height. Its font size is its first letter's, which may be a footnote's mark."""
    return float(round(item.height, 1))


def _plain_formula(formula: str) -> str:
    text = _RAISED.sub(lambda m: raised(m[1], formula[: m.start()]) or " ", formula)
    return re.sub(r"_\{([^{}]*)\}", r"\1", text)

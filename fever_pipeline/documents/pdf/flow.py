"""Join a PDF's pieces into whole paragraphs and tables, across lines, columns and pages."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from fever_pipeline.documents.blocks import CELL_BREAK, PAGE_BREAK, Block, Kind
from fever_pipeline.documents.pdf.hyphens import Hyphens
from fever_pipeline.documents.table_rows import GridRow, table_blocks, with_captions
from fever_pipeline.text.sentences import ends_sentence, runs_on

_CAPTION = re.compile(r"(?:Table|Figure|Fig\.)\s+[A-Z]?[\d.-]*\d\s*[:.\u2013-]\s")
_NUMBERED = re.compile(r"(\d+(?:\.\d+)*)\.?\s+(?=[A-Z])")
_HEADING_WORDS = 10
_LOOK_BACK = 20
_LARGER, _SMALLER = 1.08, 0.93


@dataclass
class Piece:
    """A block as laid out. As others join it, its box and `last_page` become the last one's."""

    kind: str
    text: str
    page: int
    left: float
    top: float
    right: float
    bottom: float
    size: float
    marker: str
    rows: list[GridRow]

    def __post_init__(self) -> None:
        self.last_page, self.indent = self.page, self.left


def flowed(pieces: Sequence[Piece], body_size: float, hyphens: Hyphens) -> list[Block]:
    joined: list[Piece] = []
    for piece, following in zip(pieces, [*pieces[1:], None], strict=False):
        _reclassify(piece, following, body_size)
        if earlier := _continued(joined, piece):
            _extend(earlier, piece)
        else:
            joined.append(piece)
    _close_front_matter([piece for piece in joined if piece.kind == "heading"])

    def mended_row(row: Block) -> Block:
        cells = [(hyphens.mended(column), hyphens.mended(value)) for column, value in row.cells]
        return row._replace(text=hyphens.mended(row.text), cells=cells)

    blocks: list[Block] = []
    for piece in joined:
        text = hyphens.mended(piece.text)
        if piece.rows:
            blocks += map(mended_row, table_blocks(_with_merged_keys(piece.rows)))
        else:
            kind, level = _kind_and_level(piece, body_size)
            blocks.append(Block(kind, text, page=piece.page, level=level))
    return with_captions(blocks)


def _reclassify(piece: Piece, following: Piece | None, body_size: float) -> None:
    """liteparse takes most bold lines for headings, and numbered headings for items."""
    is_large = piece.size > _LARGER * body_size
    is_short = len(piece.text.split()) <= _HEADING_WORDS and not piece.text.endswith(tuple(".,:;-"))
    if piece.kind == "heading" and not is_large:
        is_cut = (
            following and _is_just_below(piece, following) and runs_on(piece.text, following.text)
        )
        # Just above a table, such a line is the table's own header.
        heads_table = following and following.rows and not _NUMBERED.match(piece.text)
        if (
            is_cut
            or heads_table
            or not is_short
            or piece.text[0].islower()
            or piece.size < _SMALLER * body_size
        ):
            number = _NUMBERED.match(piece.text)
            piece.kind = "list_item" if number else "paragraph"
            piece.text = piece.text[number.end() if number else 0 :]
    elif piece.kind == "list_item" and is_large and is_short and piece.marker[:1].isdigit():
        piece.kind, piece.text = "heading", f"{piece.marker} {piece.text}"
    if _CAPTION.match(piece.text):
        piece.kind = "caption"


def _close_front_matter(headings: Sequence[Piece]) -> None:
    """A preface or revision history may be in larger type than the chapters, yet holds none."""
    numbers = [number[1] if (number := _NUMBERED.match(h.text)) else "" for h in headings]
    if "1" not in numbers:
        return
    first = numbers.index("1")
    size = headings[first].size
    if all(later.size <= _LARGER * size for later in headings[first:]):
        for heading in headings[1:first]:
            heading.size = min(heading.size, size) if heading.page > 1 else heading.size


def _continued(joined: list[Piece], piece: Piece) -> Piece | None:
    """The earlier piece that this one goes on with, if there is one."""
    if not joined:
        return None
    last = joined[-1]
    if piece.rows:
        return _table_before(joined, piece)
    is_alike = abs(last.size - piece.size) < 0.07 * piece.size
    if piece.kind == "heading":
        is_wrapped = last.kind == "heading" and is_alike and _is_just_below(last, piece)
        return last if is_wrapped and not _NUMBERED.match(piece.text) else None
    if piece.kind in ("list_item", "caption"):
        return None
    if is_alike and _is_open(last) and _is_just_below(last, piece):
        is_full_line = last.right >= piece.right - 8 * piece.size and len(last.text) > 40
        if is_full_line or runs_on(last.text, piece.text):
            return last
    # Footnotes, figures and tables may stand between the two halves of a sentence.
    for earlier in reversed(joined[-_LOOK_BACK:]):
        if earlier.kind == "heading":
            break
        if (
            not (earlier.rows or earlier.kind == "caption")
            and abs(earlier.size - piece.size) < 0.07 * piece.size
        ):
            has_turned = earlier.last_page < piece.page or piece.top < earlier.top
            is_prose = has_turned and len(earlier.text) > 80 and earlier.kind != "list_item"
            goes_on = is_prose or runs_on(earlier.text, piece.text)
            return earlier if _is_open(earlier) and goes_on else None
    return None


def _table_before(joined: list[Piece], piece: Piece) -> Piece | None:
    """A table that opens a page goes on with one of as many columns that closed the last."""
    for earlier in reversed(joined[-_LOOK_BACK:]):
        if earlier.last_page < piece.page - 1 or earlier.kind in ("heading", "caption"):
            return None
        if earlier.last_page == piece.page and (
            earlier.rows or ends_sentence(earlier.text) or earlier.text.endswith(":")
        ):
            return None
        if earlier.rows:
            is_same = len(earlier.rows[0].cells) == len(piece.rows[0].cells)
            return earlier if is_same and abs(earlier.indent - piece.left) < 10 else None
    return None


def _extend(earlier: Piece, piece: Piece) -> None:
    if piece.rows:
        header = [cell.text for cell in earlier.rows[0].cells]
        for row in piece.rows:
            cells = row.cells
            if [cell.text for cell in cells] == header:
                continue
            if row is piece.rows[0] and not cells[0].text:  # The page broke inside a row.
                pairs = zip(earlier.rows[-1].cells, cells, strict=False)
                rest = [a._replace(text=_cell_text(a.text, b.text)) for a, b in pairs]
                earlier.rows[-1] = earlier.rows[-1]._replace(cells=rest)
            else:
                earlier.rows.append(row)
    else:
        earlier.text += (PAGE_BREAK * (piece.page - earlier.last_page) or " ") + piece.text
    earlier.last_page, earlier.left, earlier.top = piece.page, piece.left, piece.top
    earlier.right, earlier.bottom = piece.right, piece.bottom


def _with_merged_keys(rows: list[GridRow]) -> list[GridRow]:
    """An empty first cell is taken to be merged with the one above it."""
    filled = rows[:2]
    for row in rows[2:]:
        key = row.cells[0] if row.cells[0].text else filled[-1].cells[0]
        filled.append(
            row._replace(cells=[key, *row.cells[1:]]) if any(c.text for c in row.cells) else row
        )
    return filled


def _cell_text(first: str, rest: str) -> str:
    return f"{first}{' ' if runs_on(first, rest) else CELL_BREAK}{rest}".strip()


def _is_open(piece: Piece) -> bool:
    is_text = not piece.rows and piece.kind != "heading"
    return is_text and not (ends_sentence(piece.text) or piece.text.endswith(":"))


def _is_just_below(upper: Piece, lower: Piece) -> bool:
    overlaps = upper.left < lower.right and lower.left < upper.right
    is_close = -0.5 * lower.size < lower.top - upper.bottom < 0.6 * lower.size
    return upper.last_page == lower.page and overlaps and is_close


def _kind_and_level(piece: Piece, body_size: float) -> tuple[Kind, int]:
    if piece.kind == "heading":
        number = _NUMBERED.match(piece.text)
        # Larger type ranks higher, and so does a shorter number.
        return Kind.HEADING, 10 * round(500 - piece.size) + (number[1].count(".") if number else 0)
    if piece.kind == "list_item":
        return Kind.ITEM, 1 + int(max(piece.indent, 0) // 12)
    if piece.kind == "caption" or piece.size < 0.85 * body_size:
        return Kind.NOTE, 0
    return Kind.CODE if piece.kind == "code" else Kind.PARAGRAPH, 0

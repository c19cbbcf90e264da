"""Tables of figures that have a few rules across them and no grid, as in papers and accounts.

liteparse runs their rows into each other and into the prose, so they are lifted off the page first.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import Any, NamedTuple

from pypdfium2 import raw

from fever_pipeline.documents.pdf.flow import Piece
from fever_pipeline.documents.pdf.hyphens import LINE_END_HYPHENS
from fever_pipeline.documents.pdf.marks import Edit, letter_at
from fever_pipeline.documents.table_rows import CAPTION, Cell, GridRow, may_name_a_column

_THICKEST_RULE, _SHORTEST_RULE = 2.5, 80
# As shares of a letter's height.
_CELL_GAP, _SAME_LINE, _OVERLAP = 0.6, 0.4, 0.2
_PROSE_WORDS = 9
_MOST_HEADER_LINES = 3
_NOTE_MARKS = tuple("*\u2217\u2020\u2021")
_FIGURE = re.compile(r"\W{0,2}\d[\d\W]*[a-zA-Z]?")


class Box(NamedTuple):
    """In PDFium's coordinates, which grow upwards."""

    left: float
    bottom: float
    right: float
    top: float
    text: str = ""

    @property
    def middle(self) -> float:
        return (self.left + self.right) / 2

    def joined(self, other: "Box", space: str = "") -> "Box":
        edges = min(self.left, other.left), self.bottom, max(self.right, other.right), self.top
        return Box(*edges, self.text + space + other.text)


Line = list[Box]


class Band(NamedTuple):
    """What stands between two rules."""

    box: Box
    lines: list[Line]


def lift_ruled_tables(page: Any, letters: Any, number: int, marks: Sequence[Edit]) -> list[Piece]:
    """Return the page's tables of this kind, and take their text and rules off it."""
    pieces: list[Piece] = []
    areas: list[Box] = []
    for bands in _ruled_runs(page, letters) if not page.get_rotation() else ():
        area = bands[0].box._replace(bottom=bands[-1].box.bottom)
        is_free = not any(_overlap(area, other) for other in areas)
        if is_free and (rows := _rows(bands, number, marks)):
            areas.append(area)
            left, _, _, top = page.get_cropbox()
            edges = area.left - left, top - area.top, area.right - left, top - area.bottom
            pieces.append(Piece("table", "", number, *edges, 0.0, "", rows))
    if areas:
        letters.close()
        for each in list(page.get_objects(max_depth=1)):
            if any(_is_within(Box(*each.get_bounds()), area) for area in areas):
                page.remove_obj(each)
                each.close()
        page.gen_content()
    return pieces


def _ruled_runs(page: Any, letters: Any) -> Iterator[list[Band]]:
    """Bands that follow each other between rules of one width, up to a caption or prose."""
    bounds = (Box(*p.get_bounds()) for p in page.get_objects([raw.FPDF_PAGEOBJ_PATH], max_depth=1))
    by_span: dict[tuple[int, int], list[Box]] = {}
    for box in bounds:
        if box.top - box.bottom <= _THICKEST_RULE and box.right - box.left >= _SHORTEST_RULE:
            by_span.setdefault((round(box.left), round(box.right)), []).append(box)
    ruled = [rules for rules in by_span.values() if len(rules) > 1]
    words = _words(letters) if ruled else []
    for rules in sorted(ruled, key=lambda rules: rules[0].left - rules[0].right):
        pairs = pairwise(sorted(rules, key=lambda rule: -rule.top))
        boxes = [upper._replace(bottom=lower.bottom) for upper, lower in pairs]
        bands = [Band(box, _lines([w for w in words if _is_within(w, box)])) for box in boxes]
        for is_prose, run in groupby((band for band in bands if band.lines), _is_prose):
            if not is_prose:
                yield _with_header(list(run), words)


def _with_header(bands: list[Band], words: Sequence[Box]) -> list[Band]:
    """Where no rule opens the table, its header stands just above the first."""
    box, (first, *_) = bands[0]
    if _names_columns(first):
        return bands
    above = box._replace(bottom=box.top, top=box.top + 1.5 * _height(first[0]))
    lines = _lines([word for word in words if _is_within(word, above)])
    return [Band(above, lines), *bands] if lines and len(lines[0]) > 1 else bands


def _names_columns(line: Line) -> bool:
    return all(may_name_a_column(cell.text) for cell in line)


def _words(letters: Any) -> list[Box]:
    words: list[Box] = []
    is_apart = True
    for index in range(letters.count_chars()):
        letter = letter_at(letters, index)
        letter = "-" if letter in LINE_END_HYPHENS else letter
        if letter.isprintable() and not letter.isspace():
            box = Box(*letters.get_charbox(index, loose=True))._replace(text=letter)
            # The letters of a ligature share one box.
            goes_on = (
                not is_apart and words[-1].left <= box.left < words[-1].right + _height(box) / 2
            )
            words.append(words.pop().joined(box) if goes_on else box)
        is_apart = letter.isspace() or not words
    return words


def _lines(words: Sequence[Box]) -> list[Line]:
    """Top to bottom, each as its cells."""
    lines: list[Line] = []
    for word in sorted(words, key=lambda word: -word.bottom):
        if not lines or lines[-1][0].bottom - word.bottom > _SAME_LINE * _height(word):
            lines.append([])
        lines[-1].append(word)
    return [_merged(line, _CELL_GAP * max(map(_height, line))) for line in lines]


def _merged(boxes: Sequence[Box], gap: float) -> list[Box]:
    merged: list[Box] = []
    for box in sorted(boxes):
        is_near = merged and box.left - merged[-1].right < gap
        if is_near and gap and box.text[0].isdigit():
            is_near = not merged[-1].text.endswith(_NOTE_MARKS)
        merged.append(merged.pop().joined(box, " ") if is_near else box)
    return merged


def _is_prose(band: Band) -> bool:
    return any(
        CAPTION.match(" ".join(cell.text for cell in line))
        or (len(line) == 1 and len(line[0].text.split()) >= _PROSE_WORDS)
        for line in band.lines
    )


def _rows(bands: Sequence[Band], page: int, marks: Sequence[Edit]) -> list[GridRow]:
    """Empty unless each line is a row with a figure in it: cells that wrap are liteparse's."""
    first = bands[0].lines
    depth = len(first) if len(bands) > 1 and len(first) <= _MOST_HEADER_LINES else 1
    groups = [lines for lines in (first[depth:], *(band.lines for band in bands[1:])) if lines]
    body = [line for lines in groups for line in lines if _has_figure(line)]
    if len(body) < 2 or 2 * len(body) <= sum(map(len, groups)):
        return []
    columns = _merged([cell for line in body for cell in line], 0)
    if len(columns) < max(map(len, body)) or not all(map(_names_columns, first[:depth])):
        return []
    groups = [_with_keys_whole(lines, columns) for lines in groups]
    if any(len(line) > 1 and not _has_figure(line) for lines in groups for line in lines):
        return []
    rows = [_header(_marked(line, marks), columns) for line in first[:depth]]
    for lines in groups:
        rows += _body([_marked(line, marks) for line in lines], columns)
    return [GridRow(cells, page=page) for cells in rows]


def _marked(line: Line, marks: Sequence[Edit]) -> Line:
    for mark in marks:
        line = [cell._replace(text=mark.apply(cell.text)) for cell in line]
    return line


def _with_keys_whole(lines: Sequence[Line], columns: Sequence[Box]) -> list[Line]:
    """A row's name may wrap, below its figures or around them."""
    whole: list[Line] = []
    for above, line in pairwise([[], *lines]):
        is_key = line[-1].right < columns[1].left
        is_level = above and line[0].top - above[0].bottom > _OVERLAP * _height(line[0])
        if whole and (is_level or (is_key and _has_figure(above) and line[0].text[0].islower())):
            whole[-1] = whole[-1] + line
        else:
            whole.append(line)
    return whole


def _has_figure(line: Line) -> bool:
    return any(_FIGURE.fullmatch(cell.text) for cell in line[1:])


def _header(line: Line, columns: Sequence[Box]) -> list[Cell]:
    """A name that has no column of its own stands over those nearest to it."""
    texts = _by_column(line, columns)
    names = [cell for cell in line if _nearest(cell, columns)]
    for i, column in enumerate(columns):
        if i and names and not texts[i]:
            name = names[_nearest(column, names)]
            texts[i] = name.text if _stands_over(name, column, columns) else ""
    return [Cell(text, is_header=True) for text in texts]


def _stands_over(name: Box, column: Box, columns: Sequence[Box]) -> bool:
    """Whether the name is centred on a run of columns that ends with this one."""
    return any(
        abs(column.joined(other).middle - name.middle) < _height(name) for other in columns[1:]
    )


def _body(lines: Sequence[Line], columns: Sequence[Box]) -> list[list[Cell]]:
    rows = [_by_column(line, columns) for line in lines]
    keys = [row[0] for row in rows if row[0]]
    if len(keys) == 1 and any(any(row[1:]) for row in rows):  # One key, merged over the band.
        rows = [[keys[0], *row[1:]] for row in rows if any(row[1:])]
    cells = []
    for row in rows:
        filled = [text for text in row if text]
        cells.append([Cell(filled[0])] * len(row) if len(filled) == 1 else list(map(Cell, row)))
    return cells


def _by_column(line: Line, columns: Sequence[Box]) -> list[str]:
    return [
        " ".join(cell.text for cell in line if _nearest(cell, columns) == i)
        for i in range(len(columns))
    ]


def _nearest(box: Box, others: Sequence[Box]) -> int:
    def distance(other: Box) -> float:
        return max(other.left - box.middle, box.middle - other.right)

    return others.index(min(others, key=distance))


def _height(box: Box) -> float:
    return box.top - box.bottom


def _is_within(box: Box, area: Box) -> bool:
    is_across = area.left - 2 <= box.left and box.right <= area.right + 2
    is_low_enough = _height(box) <= _height(area) + 2
    return is_across and is_low_enough and area.bottom <= (box.top + box.bottom) / 2 <= area.top


def _overlap(a: Box, b: Box) -> bool:
    return a.left < b.right and b.left < a.right and a.bottom < b.top and b.bottom < a.top

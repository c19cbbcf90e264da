"""HTML as blocks. Markdown, Word and PowerPoint are read through it too."""

import re
from collections.abc import Callable, Iterator
from typing import Any

from lxml import etree

from fever_pipeline.core.errors import FeverError
from fever_pipeline.documents.blocks import CELL_BREAK, Block, Document, Kind
from fever_pipeline.documents.table_rows import Cell, GridRow, table_blocks, with_captions
from fever_pipeline.documents.visibility import is_unseen, raised
from fever_pipeline.formats.decoding import decode
from fever_pipeline.text.sentences import runs_on

_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = ("ul", "ol", "dl")
_BLOCKS = frozenset(
    """
    p div li dt dd blockquote pre section article main header footer aside address details summary
    figure figcaption caption fieldset legend form center hr body tr td th
    """.split()
).union(_HEADINGS, _LISTS)
_MAX_COLUMNS = 200
_WORD = re.compile(r"[^\W\d_]{2}")

LineOf = Callable[[Any], int]


def read_html(data: bytes, name: str) -> Document:
    root = parse(decode(data, name, is_html=True))
    blocks = blocks_of(root, lambda element: element.sourceline or 0)
    # The window's title is mostly the site's name, so the page's one top heading goes before it.
    tops = [block.text for block in blocks if block.kind is Kind.HEADING and block.level == 1]
    return Document(blocks, tops[0] if len(tops) == 1 else root.findtext("head/title") or "")


def parse(html: str) -> Any:
    parser = etree.HTMLParser(encoding="utf-8", huge_tree=True)
    root = etree.fromstring(html.encode(errors="replace") or b" ", parser)
    if any("depth" in error.message for error in parser.error_log):
        raise FeverError("its elements are nested too deeply to read. Close its tags.")
    return etree.Element("html") if root is None else root


def blocks_of(root: Any, line_of: LineOf) -> list[Block]:
    """`line_of` gives an element's line in the source, or 0 if that is unknown."""
    walk = _Walk(line_of)
    walk.contents(root)
    walk.end_block()
    return with_captions(walk.blocks)


class _Walk:
    """Gathers text until a block ends."""

    def __init__(self, line_of: LineOf, drops_menus: bool = True) -> None:
        self._drops_menus = drops_menus
        self.blocks: list[Block] = []
        self._line_of = line_of
        self._parts: list[str] = []
        self._links: list[Any] = []
        self._has_own_words = False
        self._kind, self._line, self._depth, self._link_depth = Kind.PARAGRAPH, 0, 0, 0

    def contents(self, element: Any) -> None:
        self._add(element.text)
        for child in element:
            if not is_unseen(child):
                self._visit(child)
            self._add(child.tail)

    def end_block(self, level: int | None = None) -> None:
        text = "".join(self._parts)
        if text.strip():
            if self._kind is Kind.HEADING or not self._is_menu():
                self.blocks.append(Block(self._kind, text, self._line, 0, level or self._depth))
            # What follows an item's first paragraph is prose inside its list.
            self._kind = Kind.PARAGRAPH if self._kind is Kind.ITEM else self._kind
        self._line += text.count("\n") if self._line else 0
        self._parts, self._links, self._has_own_words = [], [], False

    def _visit(self, element: Any) -> None:
        tag = element.tag
        if tag == "table" and not _is_layout(element):
            self.end_block()
            self.blocks += self._table(element)
        elif tag in _BLOCKS and self._kind is not Kind.HEADING:
            self._block(element)
        elif tag == "br":
            line = "".join(self._parts[-3:])
            goes_on = runs_on(line, element.tail or "") or line.rstrip().endswith(":")
            if goes_on or self._kind in (Kind.HEADING, Kind.CODE):
                self._add(" ")
            else:
                self.end_block()
        elif tag == "sup":
            if element.find(".//a") is None and not self._link_depth:
                self._add(raised("".join(element.itertext()), "".join(self._parts[-3:])))
        else:
            is_link = tag == "a" and bool(element.get("href"))
            self._links += [element] * is_link
            self._link_depth += is_link
            self.contents(element)
            self._link_depth -= is_link

    def _block(self, element: Any) -> None:
        self.end_block()
        tag, outer = element.tag, self._kind
        self._line = self._line_of(element) or self._line
        own = _kind_of(element)
        if own and (outer is not Kind.NOTE or own is Kind.HEADING):
            self._kind = own
        nests = tag in _LISTS[:2] or tag == "dd"
        self._depth += nests
        self.contents(element)
        if tag == "dt" and not "".join(self._parts).rstrip().endswith((":", "?")):
            self._parts = ["".join(self._parts).rstrip(), ":"]
        self.end_block(_HEADINGS.get(tag))
        self._depth -= nests
        if own:
            self._kind = Kind.PARAGRAPH if outer is Kind.ITEM else outer

    def _add(self, text: str | None) -> None:
        if text:
            self._parts.append(text)
            self._has_own_words |= not self._link_depth and bool(_WORD.search(text))

    def _is_menu(self) -> bool:
        """Nothing but links within the page, or a run of links parted by bars or arrows."""
        if self._has_own_words or not (self._links and self._drops_menus):
            return False
        is_run = any((link.tail or "").strip() in tuple("|>/\u00b7\u00bb") for link in self._links)
        return is_run or all(link.get("href").startswith("#") for link in self._links)

    def _table(self, table: Any) -> Iterator[Block]:
        grid: list[GridRow] = []
        inner: list[Block] = []
        from_above: dict[int, tuple[Cell, int]] = {}
        for row in table.xpath("tr | thead/tr | tbody/tr | tfoot/tr"):
            if is_unseen(row) or is_unseen(row.getparent()):
                continue
            placed = {column: cell for column, (cell, _) in from_above.items()}
            from_above = {c: (cell, left - 1) for c, (cell, left) in from_above.items() if left > 1}
            column = 0
            for element in row.xpath("td | th"):
                cell = self._cell(element, inner)
                while column in placed:
                    column += 1
                for covered in range(column, column + min(_span(element, "colspan"), _MAX_COLUMNS)):
                    placed[covered] = cell
                    if (rows := _span(element, "rowspan")) > 1:
                        from_above[covered] = cell, rows - 1
            cells = [placed.get(c) or Cell("") for c in range(max(placed, default=-1) + 1)]
            grid.append(GridRow(cells, self._line_of(row)))
        caption = "".join(self._cell(each, inner).text for each in table.findall("caption"))
        yield from table_blocks(grid, caption)
        yield from inner

    def _cell(self, element: Any, inner: list[Block]) -> Cell:
        """A cell that holds a table is read apart, and its blocks go to `inner`."""
        walk = _Walk(self._line_of, drops_menus=False)
        if not is_unseen(element):
            walk.contents(element)
            walk.end_block()
        if element.find(".//table") is not None:
            inner += walk.blocks
            return Cell("")
        text = CELL_BREAK.join(b.text.strip() for b in walk.blocks)
        is_header = element.tag == "th" or element.getparent().getparent().tag == "thead"
        bold = "".join("".join(each.itertext()) for each in element.iter("b", "strong"))
        return Cell(text, is_header, bool(text) and "".join(bold.split()) == "".join(text.split()))


def _kind_of(element: Any) -> Kind | None:
    if element.tag in _HEADINGS:
        return Kind.HEADING
    if element.tag in ("figcaption", "aside") or "footnotes" in element.get("class", "").split():
        return Kind.NOTE
    return {"li": Kind.ITEM, "dd": Kind.ITEM, "pre": Kind.CODE}.get(element.tag)


def _is_layout(table: Any) -> bool:
    """A table that only arranges the page is read as the prose in its cells."""
    widths = [len(row) for row in table.xpath("tr | */tr")]
    has_sections = not table.xpath("tr/th | */tr/th") and table.xpath(".//h1 | .//h2")
    return table.get("role") == "presentation" or max(widths, default=0) < 2 or bool(has_sections)


def _span(element: Any, attribute: str) -> int:
    value = element.get(attribute, "").strip()
    return max(1, int(value)) if value.isdecimal() and len(value) < 6 else 1

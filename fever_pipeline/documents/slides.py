"""PowerPoint files. A slide's title comes first, then its shapes from the top, then its notes."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import pptx
from lxml import etree
from pptx.enum.shapes import PP_PLACEHOLDER
from pptx.shapes.group import GroupShape

from fever_pipeline.documents.blocks import Block, Document, Kind
from fever_pipeline.documents.charts import chart_blocks
from fever_pipeline.documents.embedded import WORKBOOK, workbook_blocks
from fever_pipeline.documents.html import blocks_of
from fever_pipeline.documents.office_package import A, R
from fever_pipeline.formats.decoding import check_expansion

_DIAGRAM = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
_TITLES = (PP_PLACEHOLDER.TITLE, PP_PLACEHOLDER.CENTER_TITLE, PP_PLACEHOLDER.VERTICAL_TITLE)
_BULLETED = (PP_PLACEHOLDER.BODY, PP_PLACEHOLDER.OBJECT)
_RUNNING = (PP_PLACEHOLDER.SLIDE_NUMBER, PP_PLACEHOLDER.FOOTER, PP_PLACEHOLDER.DATE)
_DEEPEST_LEVEL = 8


def read_slides(data: bytes, name: str) -> Document:
    check_expansion(data, name)
    blocks: list[Block] = []
    gaps = []
    for number, slide in enumerate(pptx.Presentation(BytesIO(data)).slides, 1):
        own = list(_of_shapes(slide.shapes))
        if slide.has_notes_slide and (notes := slide.notes_slide.notes_placeholder):
            own += _read(_paragraphs(notes.element, "aside"))
        blocks += (block._replace(page=number) for block in own)
        gaps += [f"slide {number} has no text"] * (not own)
    return Document(blocks, gaps=gaps, page_word="slide")


def _of_shapes(shapes: Any) -> Iterator[Block]:
    for shape in sorted(shapes, key=lambda s: (_role(s) not in _TITLES, s.top or 0, s.left or 0)):
        role, element = _role(shape), shape.element
        if isinstance(shape, GroupShape):
            yield from _of_shapes(shape.shapes)
        elif getattr(shape, "has_chart", False):
            yield from chart_blocks(etree.fromstring(shape.chart_part.blob))
        elif element.xpath(f".//p:oleObj[@progId='{WORKBOOK}'][p:embed]"):
            yield from workbook_blocks(shape.ole_format.blob)
        elif (table := element.find(f".//{A}tbl")) is not None:
            yield from _read(_table(table))
        elif (diagram := element.find(f".//{_DIAGRAM}relIds")) is not None:
            data = shape.part.related_part(diagram.get(f"{R}dm")).blob
            yield from _read(_paragraphs(etree.fromstring(data), "div"))
        elif role in _TITLES:
            lines = _read(_paragraphs(element, "div"))
            if title := " ".join(each.text for each in lines):
                yield Block(Kind.HEADING, title, level=2)
        elif role not in _RUNNING:
            yield from _read(_paragraphs(element, "div", has_bullets=role in _BULLETED))


def _role(shape: Any) -> Any:
    return shape.placeholder_format.type if shape.is_placeholder else None


def _read(html: Any) -> list[Block]:
    (root := etree.Element("main")).append(html)
    return blocks_of(root, lambda _: 0)


def _table(table: Any) -> Any:
    html = etree.Element("table")
    has_header = table.find(f"{A}tblPr[@firstRow='1']") is not None
    for number, row in enumerate(table.iterfind(f"{A}tr")):
        cells = etree.SubElement(html, "tr")
        for cell in row.iterfind(f"{A}tc"):
            if not {cell.get("hMerge"), cell.get("vMerge")} & {"1", "true"}:
                cells.append(own := _paragraphs(cell, "th" if has_header and not number else "td"))
                own.attrib.update(
                    {"colspan": cell.get("gridSpan", "1"), "rowspan": cell.get("rowSpan", "1")}
                )
    return html


def _paragraphs(element: Any, tag: str, has_bullets: bool = False) -> Any:
    html = etree.Element(tag)
    for paragraph in element.iter(f"{A}p"):
        settings = paragraph.find(f"{A}pPr")
        marks = {etree.QName(each).localname for each in paragraph.iterfind(f"{A}pPr/*")}
        is_item = marks & {"buChar", "buAutoNum"} or (has_bullets and "buNone" not in marks)
        level = 0 if settings is None else min(int(settings.get("lvl", 0)), _DEEPEST_LEVEL)
        holder = html
        for _ in range(level + 1 if is_item else 0):
            holder = etree.SubElement(holder, "ul")
        line = etree.SubElement(holder, "li" if is_item else "p")
        for run in paragraph.iterchildren(f"{A}r", f"{A}fld", f"{A}br"):
            _add_run(line, run)
    return html


def _add_run(line: Any, run: Any) -> None:
    """A line break in a slide's paragraph only wraps it."""
    style = {} if (found := run.find(f"{A}rPr")) is None else found.attrib
    tag = "sup" if style.get("baseline", "0")[0] not in "-0" else "span"
    if style.get("strike", "noStrike") == "noStrike":
        holder = etree.SubElement(line, "b") if style.get("b") == "1" else line
        etree.SubElement(holder, tag).text = run.findtext(f"{A}t", " ")

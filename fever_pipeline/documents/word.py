"""Word files, through office_oxide's HTML. What it would lose or misplace is mended first."""

from typing import Any

from lxml import etree

from fever_pipeline.documents.blocks import Document
from fever_pipeline.documents.charts import Charts
from fever_pipeline.documents.html import blocks_of
from fever_pipeline.documents.office_package import Package
from fever_pipeline.documents.word_numbers import Numbers, Styles, W

_BODY = "word/document.xml"
_MAX_SKIPPED_COLUMNS = 63
_KEEPS_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def read_word(data: bytes, name: str) -> Document:
    package = Package(data, name)
    body, styles = package.part(_BODY), Styles(package.part("word/styles.xml"))
    title = next((_text(p) for p in body.iter(f"{W}p") if styles.name(p) == "title"), "")
    _write_numbers(body, styles, Numbers(package.part("word/numbering.xml"), styles))
    _fill_late_rows(body)
    charts = Charts(package)
    for chart, text in charts.found_in(_BODY):
        if (drawing := next(chart.iterancestors(f"{W}drawing"), None)) is not None:
            etree.SubElement(holder := etree.Element(f"{W}p"), f"{W}pPr").addnext(_run(text))
            next(drawing.iterancestors(f"{W}p")).addnext(holder)
            drawing.getparent().remove(drawing)
    _, root = package.converted("docx")
    # Running headers, and the descriptions of pictures, which no reader sees.
    etree.strip_elements(root, "header", "footer", "figure", with_tail=False)
    blocks = list(charts.put_back(blocks_of(root, lambda _: 0)))
    return Document([block for block in blocks if block.text != title] or blocks, title)


def _write_numbers(body: Any, styles: Styles, numbers: Numbers) -> None:
    """A numbered heading also leaves its list, or it would be read as an item of it."""
    in_lists = []
    for paragraph in body.iter(f"{W}p"):
        is_deleted = paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None
        number = "" if is_deleted else numbers.of(paragraph)
        if not (number and _text(paragraph).strip()):
            continue
        if styles.is_heading(paragraph):
            in_lists += [paragraph, *styles.behind(paragraph)]
        elif number.rstrip(".").isalnum():
            number = f"({number.rstrip('.')})"  # A bare 3 would read as a figure in its sentence.
        # With a full stop, the number would be a sentence of its own.
        paragraph.find(f"{W}pPr").addnext(_run(f"{number.rstrip('.')} "))
    for each in in_lists:
        for numbering in each.findall(f"{W}pPr/{W}numPr"):
            numbering.getparent().remove(numbering)


def _fill_late_rows(body: Any) -> None:
    """office_oxide would shift a row that starts late to the left."""
    for skip in list(body.iter(f"{W}gridBefore")):
        properties = skip.getparent()
        for _ in range(min(int(skip.get(f"{W}val", 0)), _MAX_SKIPPED_COLUMNS)):
            cell = etree.Element(f"{W}tc")
            etree.SubElement(cell, f"{W}p")
            properties.addnext(cell)
        properties.remove(skip)


def _run(text: str) -> Any:
    run = etree.Element(f"{W}r")
    etree.SubElement(run, f"{W}t", _KEEPS_SPACES).text = text
    return run


def _text(paragraph: Any) -> str:
    return "".join(each.text or "" for each in paragraph.iter(f"{W}t"))

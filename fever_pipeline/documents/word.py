"""Word files, through mammoth's HTML. What it would lose or misplace is mended first."""

from typing import Any

import mammoth
from lxml import etree

from fever_pipeline.documents.blocks import Document
from fever_pipeline.documents.embedded import Embedded
from fever_pipeline.documents.html import blocks_of, parse
from fever_pipeline.documents.office_package import Package
from fever_pipeline.documents.word_numbers import Numbers, Styles, W, value

_BODY = "word/document.xml"
_NOTES = ("word/footnotes.xml", "word/endnotes.xml")
_MATH = "{http://schemas.openxmlformats.org/officeDocument/2006/math}"
_COPY = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_MAX_SKIPPED_COLUMNS, _HEADING_LEVELS = 63, 6
_STYLE_MAP = "\n".join(f"p.Rank{n} => h{n}:fresh" for n in range(1, _HEADING_LEVELS + 1))
_KEEPS_SPACES = {"{http://www.w3.org/XML/1998/namespace}space": "preserve"}


def read_word(data: bytes, name: str) -> Document:
    package = Package(data, name)
    body, styles = package.part(_BODY), Styles(package.part("word/styles.xml"))
    for root in (body, *map(package.part, _NOTES)):
        _keep_what_is_seen(root)
    title = next((_text(p) for p in body.iter(f"{W}p") if styles.name(p) == "title"), "")
    _write_numbers(body, styles, Numbers(package.part("word/numbering.xml"), styles))
    _fill_late_rows(body)
    _rank_headings(body, styles)
    embedded = Embedded(package)
    for element, text in reversed(list(embedded.found_in(_BODY))):
        # After the outermost paragraph or table, since a cell's text would swallow it.
        for outermost in list(element.iterancestors(f"{W}p", f"{W}tbl"))[-1:]:
            (holder := etree.Element(f"{W}p")).append(_run(text))
            outermost.addnext(holder)
    options = {"include_embedded_style_map": False, "convert_image": lambda _: []}
    root = parse(mammoth.convert_to_html(package.changed(), style_map=_STYLE_MAP, **options).value)
    for note in root.xpath("//li[starts-with(@id, 'footnote-') or starts-with(@id, 'endnote-')]"):
        note.tag, note.getparent().tag = "aside", "section"
        for way_back in note.xpath(".//a[contains(@href, 'note-ref-')]"):
            way_back.text = ""
    blocks = list(embedded.put_back(blocks_of(root, lambda _: 0)))
    return Document([block for block in blocks if block.text != title] or blocks, title)


def _keep_what_is_seen(root: Any) -> None:
    """mammoth would keep hidden words, and drop fields, formulas and some text boxes."""
    etree.strip_tags(root, f"{W}fldSimple")
    for run in list(root.iter(f"{W}r")):
        if any(
            value(run, f"rPr/{name}") in ("", "1", "true", "on") for name in ("vanish", "dstrike")
        ):
            run.getparent().remove(run)
    for formula in [*root.iter(f"{_MATH}oMathPara"), *root.iter(f"{_MATH}oMath")]:
        words = " ".join(each.text or "" for each in formula.iter(f"{_MATH}t"))
        formula.getparent().replace(formula, _run(words))
    for copy in list(root.iter(_COPY)):
        if copy.getparent().find(f"*[1]//{W}txbxContent") is not None:
            copy.clear()
    for box in reversed(list(root.iter(f"{W}txbxContent"))):
        if (holder := next(box.iterancestors(f"{W}p"), None)) is not None:
            for block in reversed(list(box)):
                holder.addnext(block)


def _rank_headings(body: Any, styles: Styles) -> None:
    """mammoth knows a heading only by its own style's name, and not by what that is based on."""
    for paragraph in body.iter(f"{W}p"):
        if rank := styles.rank(paragraph):
            settings = paragraph.find(f"{W}pPr")
            etree.strip_elements(settings, f"{W}pStyle")
            etree.SubElement(
                settings, f"{W}pStyle", {f"{W}val": f"Rank{min(rank, _HEADING_LEVELS)}"}
            )


def _write_numbers(body: Any, styles: Styles, numbers: Numbers) -> None:
    """A numbered heading also leaves its list, or it would be read as an item of it."""
    in_lists = []
    for paragraph in body.iter(f"{W}p"):
        is_deleted = paragraph.find(f"{W}pPr/{W}rPr/{W}del") is not None
        number = "" if is_deleted else numbers.of(paragraph)
        if not (number and _text(paragraph).strip()):
            continue
        if styles.rank(paragraph):
            in_lists += [paragraph, *styles.behind(paragraph)]
        elif number.rstrip(".").isalnum():
            number = f"({number.rstrip('.')})"  # A bare 3 would read as a figure in its sentence.
        # With a full stop, the number would be a sentence of its own.
        paragraph.find(f"{W}pPr").addnext(_run(f"{number.rstrip('.')} "))
    for each in in_lists:
        for numbering in each.findall(f"{W}pPr/{W}numPr"):
            numbering.getparent().remove(numbering)


def _fill_late_rows(body: Any) -> None:
    """mammoth would shift a row that starts late to the left."""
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

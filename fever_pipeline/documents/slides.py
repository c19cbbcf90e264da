"""PowerPoint files, through office_oxide's HTML."""

import re
from typing import Any

from lxml import etree

from fever_pipeline.documents.blocks import Document
from fever_pipeline.documents.charts import Charts
from fever_pipeline.documents.html import blocks_of
from fever_pipeline.documents.office_package import Package

_P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"
_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"


def read_slides(data: bytes, name: str) -> Document:
    package = Package(data, name)
    charts = Charts(package)
    for part in filter(re.compile(r"ppt/slides/[^/]+\.xml").fullmatch, package.names):
        for chart, text in charts.found_in(part):
            for frame in chart.iterancestors(f"{_P}graphicFrame"):
                frame.getparent().replace(frame, _text_box(text, frame))
    deck, root = package.converted("pptx")
    etree.strip_elements(root, "figure", with_tail=False)
    slides = [etree.Element("main")]
    for element in root.xpath("body/*"):
        if element.tag == "hr":
            slides.append(etree.Element("main"))
        else:
            slides[-1].append(element)
    # The HTML leaves empty slides out.
    sections = deck.to_ir()["sections"]
    numbers = [n for n, each in enumerate(sections, 1) if each.get("elements") or each.get("title")]
    if len(numbers) != len(slides):
        numbers = list(range(1, len(slides) + 1))
    blocks = [
        block._replace(page=number)
        for number, slide in zip(numbers, slides, strict=True)
        for block in charts.put_back(blocks_of(slide, lambda _: 0))
    ]
    read = {block.page for block in blocks}
    gaps = [f"slide {n} has no text" for n in range(1, len(sections) + 1) if n not in read]
    return Document(blocks, gaps=gaps, page_word="slide")


def _text_box(text: str, frame: Any) -> Any:
    """Where the frame stood, since shapes are read in the order of their places."""
    element = box = etree.Element(f"{_P}sp")
    place = etree.SubElement(etree.SubElement(box, f"{_P}spPr"), f"{_A}xfrm")
    place.extend(frame.findall(f"{_P}xfrm/*"))
    for tag in (f"{_P}txBody", f"{_A}p", f"{_A}r", f"{_A}t"):
        element = etree.SubElement(element, tag)
    element.text = text
    return box

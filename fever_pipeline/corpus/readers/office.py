"""Word and PowerPoint files, through office_oxide's HTML."""

import zipfile
from io import BytesIO

import office_oxide
from lxml import etree

from fever_pipeline.corpus.readers.blocks import Document
from fever_pipeline.corpus.readers.html import blocks_of, parse
from fever_pipeline.formats.decoding import check_expansion

_BODY = "word/document.xml"
_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_MAX_SKIPPED_COLUMNS = 63


def read_word(data: bytes, name: str) -> Document:
    check_expansion(data, name)
    data, title = _prepared(data)
    root = parse(office_oxide.Document.from_bytes(data, "docx").to_html())
    # Running headers, and the descriptions of pictures, which no reader sees.
    etree.strip_elements(root, "header", "footer", "figure", with_tail=False)
    blocks = blocks_of(root, lambda _: 0)
    return Document([block for block in blocks if block.text != title] or blocks, title)


def read_slides(data: bytes, name: str) -> Document:
    check_expansion(data, name)
    deck = office_oxide.Document.from_bytes(data, "pptx")
    root = parse(deck.to_html())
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
        for block in blocks_of(slide, lambda _: 0)
    ]
    read = {block.page for block in blocks}
    gaps = [f"slide {n} has no text" for n in range(1, len(sections) + 1) if n not in read]
    return Document(blocks, gaps=gaps, page_word="slide")


def _prepared(data: bytes) -> tuple[bytes, str]:
    """The file with cells put in where a row starts late, and the text in its Title style.
    office_oxide would shift such a row to the left, and takes the title for a paragraph."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        if _BODY not in archive.namelist():
            return data, ""
        body = etree.fromstring(archive.read(_BODY), etree.XMLParser(resolve_entities=False))
        styled = body.find(f".//{_W}pStyle[@{_W}val='Title']/../..")
        title = "" if styled is None else "".join(t.text or "" for t in styled.iter(f"{_W}t"))
        late = list(body.iter(f"{_W}gridBefore"))
        if not late:
            return data, title
        for skip in late:
            properties = skip.getparent()
            for _ in range(min(int(skip.get(f"{_W}val", 0)), _MAX_SKIPPED_COLUMNS)):
                cell = etree.Element(f"{_W}tc")
                etree.SubElement(cell, f"{_W}p")
                properties.addnext(cell)
            properties.remove(skip)
        mended = BytesIO()
        with zipfile.ZipFile(mended, "w") as copy:
            for member in archive.namelist():
                copy.writestr(
                    member, etree.tostring(body) if member == _BODY else archive.read(member)
                )
    return mended.getvalue(), title

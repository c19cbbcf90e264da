"""Text, Markdown, HTML, PDF and Word files, each as a title and sections of paragraphs."""

import re
from collections.abc import Callable, Iterable, Iterator
from io import BytesIO
from typing import Any

from fever_pipeline.corpus.readers.passages import Document, Section
from fever_pipeline.formats.decoding import check_expansion, decode

_BLANK_LINE = re.compile(r"\n\s*\n|\n(?=\s*(?:[-*\u2022]|\d+[.)])\s)")
_FRONT_MATTER = re.compile(r"\A---\r?\n.*?\n---\r?\n", re.DOTALL)
_WORD_HEADING = re.compile(r"title|heading (\d)", re.IGNORECASE)
_HEADINGS = ["h1", "h2", "h3", "h4", "h5", "h6"]
_LEVELS = [name[1] for name in _HEADINGS]
_BLOCKS = [
    *_HEADINGS,
    "p",
    "div",
    "li",
    "tr",
    "dt",
    "dd",
    "blockquote",
    "pre",
    "section",
    "article",
    "caption",
    "figcaption",
    "header",
]
_NOT_CONTENT = ["head", "title", "script", "style", "template", "noscript", "nav", "footer", "svg"]
# A line this much shorter than a PDF page's longest ends its paragraph, or is a heading.
_SHORT_LINE_SHARE = 0.6

Block = tuple[int | None, str]
"""A heading's level, or None for a paragraph; and its text."""


def paragraphs(text: str) -> list[str]:
    """Blank lines and list items part paragraphs; other line breaks are only wrapping."""
    return _BLANK_LINE.split("\n".join(text.splitlines()))


def read_text(data: bytes, name: str) -> Document:
    return Document("", [Section("", paragraphs(decode(data, name)))])


def read_markdown(data: bytes, name: str) -> Document:
    return markdown_document(decode(data, name))


def markdown_document(text: str) -> Document:
    from markdown_it import MarkdownIt

    return _html_document(MarkdownIt().enable("table").render(_FRONT_MATTER.sub("", text)))


def read_html(data: bytes, name: str) -> Document:
    return _html_document(decode(data, name, is_html=True))


def read_pdf(data: bytes, name: str) -> Document:
    import pypdfium2

    pdf = pypdfium2.PdfDocument(data)
    try:
        texts = [page.get_textpage().get_text_bounded() for page in pdf]
    finally:
        pdf.close()
    # A PDF's own title is too often that of its template, so the file's name serves.
    return Document(
        "", [Section(f"page {n}", _pdf_paragraphs(t), False) for n, t in enumerate(texts, 1)]
    )


def read_word(data: bytes, name: str) -> Document:
    import docx

    check_expansion(data, name)
    return _document("", _word_blocks(docx.Document(BytesIO(data))))


READERS: dict[str, Callable[[bytes, str], Document]] = {
    **dict.fromkeys((".txt", ".text", ".rst"), read_text),
    **dict.fromkeys((".md", ".markdown"), read_markdown),
    **dict.fromkeys((".html", ".htm", ".xhtml"), read_html),
    ".pdf": read_pdf,
    ".docx": read_word,
}


def _html_document(html: str) -> Document:
    from bs4 import BeautifulSoup

    soup = BeautifulSoup(html.replace("\1", " "), "lxml")
    title = soup.title.get_text() if soup.title else ""
    for tag in soup(_NOT_CONTENT):
        tag.extract()
    # The parser lets no NUL through, so it is free to mark where blocks and headings start.
    for tag in soup(_BLOCKS):
        tag.insert(0, f"\0{tag.name[1]}\1" if tag.name in _HEADINGS else "\0")
        tag.append("\0")
    for tag in soup(["td", "th"]):
        tag.append(" | " if tag.find_next_sibling() else "")
    for tag in soup("br"):
        tag.replace_with(" ")
    blocks = (block.rpartition("\1") for block in soup.get_text().split("\0"))
    return _document(
        title, ((int(level) if level in _LEVELS else None, text) for level, _, text in blocks)
    )


def _word_blocks(document: Any) -> Iterator[Block]:
    for item in document.iter_inner_content():
        if hasattr(item, "rows"):
            yield from ((None, " | ".join(cell.text for cell in row.cells)) for row in item.rows)
        else:
            heading = _WORD_HEADING.fullmatch(item.style.name or "")
            yield int(heading[1] or 0) if heading else None, item.text


def _document(title: str, blocks: Iterable[Block]) -> Document:
    """A heading that opens the document and outranks all the others is its title."""
    filled = [(level, text) for level, text in blocks if text.strip()]
    levels = [level for level, _ in filled if level is not None]
    if levels and filled[0][0] is not None and all(level > levels[0] for level in levels[1:]):
        title = filled[0][1]
    sections: list[tuple[str, list[str]]] = []
    for level, text in filled:
        is_heading = level is not None
        if is_heading or not sections:
            sections.append((text if is_heading else "", []))
        if not is_heading:
            sections[-1][1].append(text)
    return Document(title, [Section(*section) for section in sections])


def _pdf_paragraphs(text: str) -> list[str]:
    # PDFium marks a hyphen at a line's end with one of these.
    lines = [line.strip() for line in re.sub(r"[\x02\ufffe]\s*", "", text).splitlines()]
    full = _SHORT_LINE_SHARE * max(map(len, lines), default=0)
    result = [""]
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        result[-1] += f" {line}"
        if len(line) < full and not following[:1].islower():
            result.append("")
    return result

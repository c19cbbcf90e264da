"""Where a piece of evidence can be opened."""

from pathlib import PurePosixPath, PureWindowsPath
from urllib.parse import quote, urlencode

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Sentence


def line_anchor(page: str, text: str) -> str:
    """It follows from the sentence's words, so it never points at another after an edit."""
    return f"s{digest(page, text)[:12]}"


def served_link(page: str, text: str | None = None) -> str:
    """The server's own view of a passage in its index."""
    at = {} if text is None else {"at": line_anchor(page, text)}
    query = urlencode({"page": page, **at}, errors="replace")
    return f"/source?{query}" + (f"#{at['at']}" if at else "")


def source_link(sentence: Sentence) -> str | None:
    """A source's address, at the revision or page that was read. Only the web and files qualify."""
    kind, _, number = sentence.place.partition(" ")
    if sentence.source.startswith(("https://", "http://")):
        separator = "&" if "?" in sentence.source else "?"
        is_pinned = kind == "revision" and number.isdecimal()
        return sentence.source + (f"{separator}oldid={number}" if is_pinned else "")
    # An index may be read on another system than it was made on. A share keeps its host.
    is_windows = PureWindowsPath(sentence.source).is_absolute()
    path = (PureWindowsPath if is_windows else PurePosixPath)(sentence.source)
    if path.is_absolute():
        address = quote(path.as_posix(), safe="/:", errors="replace")
        start = "file:" if address.startswith("//") else "file:///" if is_windows else "file://"
        return start + address + (f"#page={quote(number)}" if kind == "page" else "")
    return None

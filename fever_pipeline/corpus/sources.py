"""Walk files, folders and archives, and send each file to its reader."""

import bz2
import gzip
import io
import os
import pkgutil
import re
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.index import is_index_file
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.passages import passages
from fever_pipeline.corpus.record_pages import is_page, record_pages, streamed_rows
from fever_pipeline.formats.decoding import MAX_EXPANSION, read_bytes
from fever_pipeline.formats.fields import RawRow
from fever_pipeline.formats.header import NoHeaderError
from fever_pipeline.formats.own_reports import is_own_report
from fever_pipeline.formats.rows import read_rows
from fever_pipeline.text.normal_forms import nfc

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".xlsx")
_UNPACKERS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open}
# Larger JSON files are streamed, and so must be UTF-8 with a record on each line.
_READ_WHOLE_BYTES = 32 << 20
_DUMP_RECORD = re.compile(rb'\{\s*"index"\s*:|\{\s*"id"\s*:.*"lines"\s*:')
_DAMAGE = (EOFError, zipfile.BadZipFile, zlib.error, UnicodeError, OSError)


_READERS = {
    **dict.fromkeys((".txt", ".text", ".rst"), "plain_text:read_text"),
    **dict.fromkeys((".md", ".markdown"), "markdown:read_markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html:read_html"),
    ".mdx": "markdown:read_mdx",
    ".pdf": "pdf.reader:read_pdf",
    ".docx": "word:read_word",
    ".pptx": "slides:read_slides",
    ".xlsx": "sheets:read_workbook",
    **dict.fromkeys((".csv", ".tsv"), "sheets:read_delimited"),
    **dict.fromkeys(_JSON, "json_records:read_json"),
}
SOURCE_SUFFIXES = tuple(_READERS)
_UNREAD_DOCUMENTS = (
    *SOURCE_SUFFIXES,
    ".doc",
    ".xls",
    ".ppt",
    ".odt",
    ".ods",
    ".rtf",
    ".pages",
    ".epub",
)
MAX_DOCUMENT_BYTES = 200 << 20


class SourceFile(NamedTuple):
    """`name` starts the ids of its pages. It `is_named` if it was not just found in a folder."""

    path: Path
    name: str
    is_named: bool


class SkippedError(Exception):
    """Why a file gives no pages. The rest can still be read."""


class NoSourceError(SkippedError):
    """The file is no document at all, so nothing is missed by leaving it out."""


def source_files(sources: Sequence[Path]) -> Iterator[SourceFile]:
    """Each file once. Hidden files are left out."""
    seen, taken = set(), set()
    for source in sources:
        if not source.exists():
            raise FeverError(f"There is no file or folder {source}. Check the path.")
        for path in _walk(source) if source.is_dir() else [source]:
            if path.resolve() not in seen:
                seen.add(path.resolve())
                name = path.relative_to(source).as_posix() if source.is_dir() else path.name
                name = nfc(
                    os.fsencode(path.as_posix() if name in taken else name).decode(errors="replace")
                )
                taken.add(name)
                yield SourceFile(path, name, path in sources)


def file_pages(
    file: SourceFile, report_gap: Callable[[str], None], advance: Callable[[int], object]
) -> Iterable[Page]:
    """A file's pages. `advance` is told how many of a streamed file's bytes have been read.

    A file that cannot be read raises `SkippedError`. For a dump, or a file of pages that was named
    itself, it is a `FeverError`: a corpus with a hole would give wrong verdicts quietly.
    """
    path, suffix = file.path, _suffix(file.path)
    if not file.is_named and _is_beir_extra(path):
        raise NoSourceError("it holds a BEIR set's queries or judgements, which are no evidence.")
    if suffix != ".zip" and path.is_file() and is_own_report(path):
        raise NoSourceError("it is one of fever's own reports, which are no evidence.")
    if suffix == ".zip" and file.is_named:
        return _strictly(path, _archive_pages(path, advance))
    if suffix not in SOURCE_SUFFIXES or not path.is_file():
        kind = NoSourceError if suffix not in _UNREAD_DOCUMENTS else SkippedError
        raise kind("fever does not read this kind of file. Save it as PDF, docx or text.")
    if suffix in _JSON and _is_streamed(path):
        return _strictly(path, _streamed_pages(path, file.name, advance))
    if suffix in _JSON + _TABLES and file.is_named:
        return _whole_file(path, file.name, report_gap)
    try:
        return list(_whole_file(path, file.name, report_gap))
    except Exception as error:  # Each format's library has errors of its own.
        raise SkippedError(str(error) or type(error).__name__) from error


def _is_beir_extra(path: Path) -> bool:
    is_judgement = path.parent.name == "qrels"
    folder = path.parent.parent if is_judgement else path.parent
    return (is_judgement or path.name.startswith("queries.jsonl")) and any(
        folder.glob("corpus.jsonl*")
    )


def _location(path: Path) -> str:
    return os.fsencode(path.absolute()).decode(errors="replace")


def _walk(folder: Path) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if _is_hidden(path.name) or is_index_file(path):
            continue
        if not path.is_dir():
            yield path
        elif not path.is_symlink():
            yield from _walk(path)


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _suffix(path: PurePath) -> str:
    inner = path.with_suffix("") if path.suffix.lower() in _UNPACKERS else path
    return inner.suffix.lower()


def _is_streamed(path: Path) -> bool:
    if not path.is_file():
        return False
    if path.suffix.lower() in _UNPACKERS or path.stat().st_size > _READ_WHOLE_BYTES:
        return True
    with path.open("rb") as file:
        return bool(_DUMP_RECORD.match(file.readline()))


def _whole_file(path: Path, name: str, report_gap: Callable[[str], None]) -> Iterator[Page]:
    suffix = _suffix(path)
    if suffix in _JSON + _TABLES and (rows := _page_rows(path)):
        yield from record_pages(rows, name, _location(path))
        return
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise FeverError(f"it is over {MAX_DOCUMENT_BYTES >> 20} MB. Split it.")
    # Each reader's library is imported only when a file needs it.
    reader = pkgutil.resolve_name(f"fever_pipeline.documents.{_READERS[suffix]}")
    document = reader(read_bytes(path), name)
    from_name = re.sub(r"[_\-\s]+", " ", PurePath(name).stem)
    pages = list(passages(name, _location(path), document, from_name))
    if not pages:
        raise FeverError("it has no text. If it is a scan, run it through OCR first.")
    for gap in document.gaps:
        report_gap(gap)
    yield from pages


def _page_rows(path: Path) -> Iterator[RawRow] | None:
    """The rows of a file that has a page in each. None for any other table or JSON."""
    try:
        rows = read_rows(path, ("text",), allow_plain_lines=False)
        first = next(rows, None)
    except NoHeaderError:
        return None
    return chain([first], rows) if first and is_page(first.fields) else None


def _strictly(path: Path, pages: Iterator[Page]) -> Iterator[Page]:
    try:
        yield from pages
    except _DAMAGE as error:
        raise FeverError(
            f"{path} is damaged or not UTF-8 ({error}). Fetch or save it again."
        ) from error


def _streamed_pages(path: Path, name: str, advance: Callable[[int], object]) -> Iterator[Page]:
    with path.open("rb") as packed:
        reported = 0
        unpacked = _UNPACKERS.get(path.suffix.lower(), lambda file: file)(packed)
        for page in _json_pages(unpacked, name, path):
            yield page
            advance(packed.tell() - reported)
            reported = packed.tell()


def _archive_pages(path: Path, advance: Callable[[int], object]) -> Iterator[Page]:
    with zipfile.ZipFile(path) as archive:
        for member in sorted(archive.infolist(), key=lambda member: member.filename):
            name = PurePath(member.filename)
            if name.suffix == ".jsonl" and not any(map(_is_hidden, name.parts)):
                if member.file_size > max(_READ_WHOLE_BYTES, MAX_EXPANSION * member.compress_size):
                    raise FeverError(
                        f"{path} unpacks to over {MAX_EXPANSION} times its size. Unpack it "
                        "yourself."
                    )
                yield from _json_pages(archive.open(member), f"{path.name}/{name}", path)
            advance(member.compress_size)


def _json_pages(binary: IO[bytes], name: str, path: Path) -> Iterator[Page]:
    with io.TextIOWrapper(binary, "utf-8-sig") as text:
        yield from record_pages(streamed_rows(text), name, _location(path))


def read_files(sources: Sequence[Path], warn: Callable[[str], None]) -> Iterator[Page]:
    """The pages of these files and folders, without an index. A named file must be readable."""
    for file in source_files(sources):
        gaps: list[str] = []
        try:
            yield from file_pages(file, gaps.append, lambda _: None)
        except SkippedError as error:
            if file.is_named:
                raise FeverError(f"Cannot read {file.path}: {error}") from error
            warn(f"Skipped {file.path}: {error}")
        for gap in gaps:
            warn(f"In {file.path}, {gap}.")

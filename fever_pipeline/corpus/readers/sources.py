"""Walk files, folders and archives, and send each file to its reader."""

import bz2
import gzip
import io
import os
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import IO, Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.corpus.index import is_index_file
from fever_pipeline.corpus.pages import Page
from fever_pipeline.corpus.readers.documents import READERS
from fever_pipeline.corpus.readers.passages import passages
from fever_pipeline.corpus.readers.records import record_pages, streamed_rows
from fever_pipeline.formats.decoding import MAX_EXPANSION, read_bytes
from fever_pipeline.formats.rows import read_rows
from fever_pipeline.text.normal_forms import nfc

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".xlsx")
_UNPACKERS: dict[str, Callable[[Any], Any]] = {".gz": gzip.open, ".bz2": bz2.open}
# Larger JSON files are streamed, and so must be UTF-8 with a record on each line.
_READ_WHOLE_BYTES = 32 << 20
_DUMP_RECORD = re.compile(rb'\{\s*"index"\s*:|\{\s*"id"\s*:.*"lines"\s*:')
_DAMAGE = (EOFError, zipfile.BadZipFile, zlib.error, UnicodeError, OSError)


def read_sources(
    sources: Sequence[Path], warn: Callable[[str], None], advance: Callable[[int], object]
) -> Iterator[Page]:
    """Stream all pages. `advance` is told how many of the sources' bytes have been read.

    A file that cannot be read is skipped with a warning, unless it is a file of pages that was
    named itself or is part of a dump: a corpus with a hole would give wrong verdicts quietly.
    """
    taken: set[str] = set()
    for path, name in source_files(sources):
        label = name if name not in taken else nfc(path.as_posix())
        taken.add(label)
        suffix = _suffix(path)
        if suffix == ".zip" and path in sources:
            yield from _strictly(path, _archive_pages(path, advance))
        elif suffix in _JSON and _is_streamed(path):
            yield from _strictly(path, _streamed_pages(path, label, advance))
        elif suffix in _JSON + _TABLES and path in sources:
            yield from _whole_file(path, label)
            advance(path.stat().st_size)
        else:
            try:
                pages = list(_whole_file(path, label))
            except Exception as error:  # Each format's library has errors of its own.
                warn(f"Skipped {path}: {error}")
            else:
                yield from pages
            advance(path.lstat().st_size)


def source_files(sources: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    """Each file once, with the name that its page ids start with. Hidden files are left out."""
    seen = set()
    for source in sources:
        if not source.exists():
            raise FeverError(f"There is no file or folder {source}. Check the path.")
        for path in _walk(source) if source.is_dir() else [source]:
            if path.resolve() not in seen:
                seen.add(path.resolve())
                name = path.relative_to(source).as_posix() if source.is_dir() else path.name
                yield path, nfc(os.fsencode(name).decode(errors="replace"))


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


def _whole_file(path: Path, name: str) -> Iterator[Page]:
    suffix = _suffix(path)
    if suffix not in (*READERS, *_JSON, *_TABLES) or not path.is_file():
        raise FeverError("fever does not read this kind of file. Save it as PDF, docx or text.")
    if suffix not in READERS:
        yield from record_pages(
            read_rows(path, ("text",), allow_plain_lines=False), name, _location(path)
        )
        return
    document = READERS[suffix](read_bytes(path), name)
    title = document.title or re.sub(r"[_\-\s]+", " ", PurePath(name).stem)
    pages = list(passages(name, _location(path), document._replace(title=title)))
    if not pages:
        raise FeverError("it has no text. If it is a scan, run it through OCR first.")
    yield from pages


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

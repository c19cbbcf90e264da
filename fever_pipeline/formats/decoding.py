"""From a file or standard input to bytes of a bounded size, and from bytes to text."""

import gzip
import lzma
import sys
import zipfile
import zlib
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path
from typing import Any

from fever_pipeline.core.errors import FeverError

STANDARD_STREAM = "-"
MAX_FILE_BYTES = 512 << 20
MAX_EXPANSION = 200
_ALWAYS_ALLOWED_BYTES = 32 << 20
_UNPACKERS: dict[bytes, Any] = {b"\x1f\x8b": gzip.open, b"\xfd7zXZ\0": lzma.open}


def file_name(path: Path) -> str:
    return "standard input" if str(path) == STANDARD_STREAM else str(path)


def read_bytes(path: Path) -> bytes:
    """The whole content, unpacked if it is gzip or xz."""
    name = file_name(path)
    too_large = f"{name} is over {MAX_FILE_BYTES >> 20} MB. Split it into smaller files."
    if str(path) != STANDARD_STREAM and not path.exists():
        raise FeverError(f"There is no file {path}. Check the path.")
    if path.is_file() and path.stat().st_size > MAX_FILE_BYTES:
        raise FeverError(too_large)
    with (
        nullcontext(sys.stdin.buffer) if str(path) == STANDARD_STREAM else path.open("rb") as stream
    ):
        content = BytesIO()
        while block := stream.read(1 << 20):
            content.write(block)
            if content.tell() > MAX_FILE_BYTES:
                raise FeverError(too_large)
    data = content.getvalue()
    unpack = next((way for magic, way in _UNPACKERS.items() if data.startswith(magic)), None)
    if unpack is None:
        return data
    try:
        with unpack(BytesIO(data)) as unpacked:
            # Seeking measures the content without keeping it.
            unpacked.seek(_expansion_limit(len(data)))
            if unpacked.read(1):
                raise FeverError(_expands_too_far(name))
            unpacked.seek(0)
            return bytes(unpacked.read())
    except (EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError) as error:
        raise FeverError(
            f"{name} is a damaged gzip or xz file ({error}). Copy it again."
        ) from error


def check_expansion(data: bytes, name: str) -> None:
    """Refuse a zip-based file, such as xlsx or docx, that would unpack to far more than it is."""
    with zipfile.ZipFile(BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > _expansion_limit(len(data)):
            raise FeverError(_expands_too_far(name))


def decode(data: bytes, name: str, *, is_html: bool = False) -> str:
    """Text by its byte-order mark or HTML charset, else UTF-8, else Windows-1252."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    declared = EncodingDetector.find_declared_encoding(data, True) if is_html else None
    # Browsers read a page that declares Latin-1 as Windows-1252.
    declared = "windows-1252" if declared in ("iso-8859-1", "latin1", "latin-1") else declared
    # The declaration could only be read because the bytes are not UTF-16, whatever it says.
    declared = (
        None if declared and declared.startswith(("utf-16", "utf-32", "unicode")) else declared
    )
    encodings = [*filter(None, [declared]), "utf-8", "windows-1252"]
    text = UnicodeDammit(data, user_encodings=encodings, is_html=is_html).unicode_markup
    if text is None or "\0" in text:
        raise FeverError(f"{name} is not text in a known encoding. Save it as UTF-8.")
    return text if data else ""


def _expansion_limit(packed_size: int) -> int:
    return min(MAX_FILE_BYTES, max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * packed_size))


def _expands_too_far(name: str) -> str:
    return (
        f"{name} unpacks to over {MAX_EXPANSION} times its size or {MAX_FILE_BYTES >> 20} MB. "
        "Unpack it yourself if you trust it, and split it."
    )

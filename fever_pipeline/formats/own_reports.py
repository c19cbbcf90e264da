"""What fever itself wrote. A report repeats the text that was checked, so it is no evidence."""

import gzip
import re
import zipfile
from pathlib import Path

_SAMPLE_BYTES = 1 << 16
_OPENING = re.compile(
    rb"\A.{0,400}img-src data:; form-action 'self'; base-uri 'none'; script-src 'sha256-|"
    rb"\A\W{0,8}[^\n]*[,\t]predicted_(?:label|pages)\b|\A\W{0,8}statement,verdict,|"
    rb'(?<!\\)"(?:predicted_label|predicted_pages|checked_against|checked_as|flagged_rate)": |'
    rb'<testsuite name="fever audit"',
    re.S,
)
_TERMINAL = re.compile(
    rb"(?m)^(?:According to [^\n]{1,500}: (?:\d+ SUPPORTS|nothing)|"
    rb"\S+ (?:SUPPORTS|REFUTES|NOT ENOUGH INFO) \([^)\n]{1,60}\), according to )"
)


def is_own_report(path: Path) -> bool:
    try:
        if path.suffix.lower() == ".xlsx":
            with zipfile.ZipFile(path) as book, book.open("xl/worksheets/sheet1.xml") as sheet:
                return b"<t>predicted_label</t>" in sheet.read(_SAMPLE_BYTES)
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            opening = file.read(_SAMPLE_BYTES)
    except (OSError, KeyError, EOFError, zipfile.BadZipFile):
        return False  # Its reader will say what is wrong with it.
    return bool(_OPENING.search(opening) or _TERMINAL.search(opening + _ending(path)))


def _ending(path: Path) -> bytes:
    with path.open("rb") as file:
        file.seek(max(0, path.stat().st_size - 2000))
        return b"\n" + file.read()

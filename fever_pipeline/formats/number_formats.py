"""A cell's value as its number format shows it: 0.15 as 15.0%, and 24.5 as a price."""

import re
from datetime import date, datetime, time, timedelta
from decimal import ROUND_HALF_UP, Decimal
from functools import lru_cache
from typing import Any

_PIECE = re.compile(r'"[^"]*"|\\.|[_*].|\[[^\]]*\]|[#0?][#0?,.]*(?:E[+-]0+)?|\.[0#]+|;|.', re.S)
_DATE_PIECE = re.compile(r'(?i)"[^"]*"|\\.|\[[^\]]*\]|am/pm|y+|m+|d+|h+|s+|.')
# Excel shows these in the reader's own order, so they are written in one that nobody misreads.
_LOCAL_DATES = {"mm-dd-yy": "d mmmm yyyy", "m/d/yy h:mm": "d mmmm yyyy h:mm"}


def stored_number(text: str, code: str) -> Any:
    """A number as a chart stores it, which under a date's format counts days."""
    from openpyxl.styles.numbers import is_date_format
    from openpyxl.utils.datetime import from_excel

    try:
        return from_excel(float(text)) if is_date_format(code) else float(text)
    except (ValueError, OverflowError):
        return text


def as_shown(value: Any, code: str) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime | date | time):
        return _date(value, _LOCAL_DATES.get(code, code))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(value.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}" + f":{seconds:02}" * ("s" in code)
    if not isinstance(value, int | float):
        return str(value)
    sections = _sections(code)
    has_own = value < 0 and len(sections) > 1
    pieces = sections[1 if has_own else 0]
    digits = [piece for piece in pieces if piece[0] in "#0?" or piece.startswith((".0", ".#"))]
    if len(digits) != 1 or "?" in digits[0] or "E" in digits[0]:
        return f"{value:.15g}"
    figure = _figure(abs(Decimal(f"{value:.15g}")) * (100 if "%" in pieces else 1), digits[0])
    shown = "".join(figure if piece is digits[0] else _literal(piece) for piece in pieces).strip()
    # A loss that only its colour marks would be read as a gain.
    return f"-{shown}" if value < 0 and not (has_own and re.search(r"[-(]", shown)) else shown


@lru_cache(256)
def _sections(code: str) -> list[list[str]]:
    sections: list[list[str]] = [[]]
    for piece in _PIECE.findall(code):
        sections.append([]) if piece == ";" else sections[-1].append(piece)
    return sections


def _figure(number: Decimal, pattern: str) -> str:
    """Each comma at a pattern's end divides by a thousand."""
    number /= 1000 ** (len(pattern) - len(pattern.rstrip(",")))
    whole, _, decimals = pattern.rstrip(",").partition(".")
    rounded = number.scaleb(len(decimals)).to_integral_value(ROUND_HALF_UP).scaleb(-len(decimals))
    before, _, after = f"{rounded:{',' * (',' in whole)}.{len(decimals)}f}".partition(".")
    after = after.rstrip("0").ljust(decimals.count("0"), "0")
    return before.zfill(whole.count("0")) + f".{after}" * bool(after)


def _literal(piece: str) -> str:
    if piece.startswith("[$"):
        return piece[2:-1].partition("-")[0]
    return "" if piece[0] in "[_*@" else piece.strip('"').removeprefix("\\")


def _date(value: datetime | date | time, code: str) -> str:
    pieces = _DATE_PIECE.findall(code.partition(";")[0])
    kinds = [piece[0].lower() for piece in pieces if piece[0].lower() in "ymdhs"]
    if not kinds or code == "General":
        return value.isoformat().removesuffix("T00:00:00")
    has_halves, shown, position = "am/pm" in code.lower(), [], 0
    for piece in pieces:
        kind, size = piece[0].lower(), len(piece)
        if piece.lower() == "am/pm":
            shown.append(value.strftime("%p"))
        elif kind in "ymdhs":
            beside = kinds[max(position - 1, 0)], kinds[min(position + 1, len(kinds) - 1)]
            is_minutes = kind == "m" and size < 3 and (beside[0] == "h" or beside[1] == "s")
            codes = {"y": "yyYY", "m": "mmbB", "d": "ddaA", "h": "IIII" if has_halves else "HHHH"}
            text = value.strftime(
                "%M" if is_minutes else "%" + codes.get(kind, "SSSS")[min(size, 4) - 1]
            )
            shown.append(str(int(text)) if size == 1 else text)
            position += 1
        else:
            shown.append(_literal(piece))
    return "".join(shown).strip()

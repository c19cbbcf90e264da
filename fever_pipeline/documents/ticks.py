"""Ticks and crosses as the words that they stand for. The models read neither sign."""

import re

_TICKS, _CROSSES = (
    "\u2713\u2714\u2705\u2611",
    "\u2715\u2716\u2717\u2718\u274c\u274e\u2612\U0001f6ab",
)
_SIGN = re.compile(rf"([{_TICKS}{_CROSSES}])\ufe0f? ?(?:(?:yes|no)\b)?", re.I)
_NEGATION = re.compile(
    r"(?i)\b(?:no|not|never|none|cannot|without|avoid|un\w+|non-\w+)\b|n['\u2019]t"
)


def in_words(cell: str) -> str:
    """A table's cell, with the sign that it opens with spelt out."""
    if not (sign := _SIGN.match(cell)):
        return cell
    return f"{'Yes' if sign[1] in _TICKS else 'No'} {cell[sign.end() :].strip()}".strip()


def after_bullet(bullet: str, words: str) -> str:
    """A cross for a bullet denies its item, unless the item already says no."""
    is_denied = any(sign in bullet for sign in _CROSSES) and not _NEGATION.search(words)
    return f"{words.rstrip(' .')}: No" if is_denied and words else words

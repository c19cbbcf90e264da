"""Which parts of an HTML page a reader sees as its text, and how raised text reads."""

import re
from typing import Any

_UNSEEN_TAGS = frozenset(
    """
    head title script style template noscript nav svg iframe object select button dialog del s
    strike rp rt
    """.split()
)
_UNSEEN_ROLES = frozenset(
    """
    navigation banner contentinfo search menu menubar toolbar dialog
    """.split()
)
_UNSEEN_CLASSES = frozenset(
    """
    hidden d-none sr-only visually-hidden headerlink permalink mw-editsection footnote-backref
    """.split()
)
_UNSEEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_ORDINALS = ("st", "nd", "rd", "th")
_POWER = re.compile(r"[-+\u2212]?\w{1,3}")
_TAKES_A_POWER = re.compile(r"(?:\d|(?<![A-Za-z])(?:[A-Za-z]|[kcm]m|ft|in|mi|yd))$")


def is_unseen(element: Any) -> bool:
    """Menus, scripts, and what is hidden or struck out."""
    tag = element.tag
    if not isinstance(tag, str) or tag in _UNSEEN_TAGS:
        return True
    if tag in ("header", "footer", "aside") or element.get("id") == "footer":
        is_of_content = any(
            each.tag in ("main", "article", "section", "blockquote")
            for each in element.iterancestors()
        )
        if not is_of_content and not (tag == "header" and element.find(".//h1") is not None):
            return True
    return bool(element.attrib) and bool(
        element.get("hidden") is not None
        or element.get("aria-hidden") == "true"
        or element.get("role") in _UNSEEN_ROLES
        or _UNSEEN_CLASSES.intersection(element.get("class", "").split())
        or _UNSEEN_STYLE.search(element.get("style", ""))
    )


def raised(text: str, before: str) -> str:
    """A superscript as plain text: 10^3 and 1st, but nothing for a footnote's mark."""
    mark = text.strip()
    if mark in _ORDINALS or len(mark) > 12 or mark in ("\u00ae", "\u2122"):
        return text
    return f"^{mark}" if _POWER.fullmatch(mark) and _TAKES_A_POWER.search(before[-4:]) else ""

"""A text's words, for finding names in it."""

import re
import runpy
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

_ENDING = r"(?i:['\u2019](?:s|d|ll|m|re|ve)|n['\u2019]t)\b"
_PART = rf"(?:(?!{_ENDING})[^\W_][\u0300-\u036f]*)+"
# The full stop of "J. R. R." or "St." does not part a name, as other punctuation does.
_SHORTENED = r"(?:[^\W\d_]\.){2,}|(?:[A-Z]|[DJMS][rst]|Mrs|Bros|Co|Corp|Inc|Ltd)\.(?!\w)"
_JOINT = rf"(?!{_ENDING})[.&'\u2019]|(?<=\d)[,:/](?=\d)"
_TOKEN = re.compile(rf"({_ENDING}|{_SHORTENED}|{_PART}(?:(?:{_JOINT}){_PART})*)|\S")
# The second hop reads a sentence twice: for names, and for other titles.
_REMEMBERED_TEXTS = 256


class Word(NamedTuple):
    """`position` counts punctuation too. A word like "of" or "the" `is_small`."""

    text: str
    position: int
    offset: int
    is_small: bool


@lru_cache(_REMEMBERED_TEXTS)
def words(text: str) -> tuple[Word, ...]:
    small = _stop_words()
    return tuple(
        Word(word, position, token.start(), word.lower() in small)
        for position, token in enumerate(_TOKEN.finditer(text))
        if (word := token[1])
    )


@cache
def _stop_words() -> frozenset[str]:
    """spaCy's, read from their file: importing all of it would take a third of a check's time."""
    package = find_spec("spacy")
    assert package and package.origin
    file = Path(package.origin).parent / "lang" / "en" / "stop_words.py"
    return frozenset(runpy.run_path(str(file))["STOP_WORDS"])

"""Whether a statement is in a language that the models do not read."""

import re
import unicodedata
from functools import cache
from typing import Any

_WORD = re.compile(r"[^\W\d_]+")
# With one of these a statement counts as English. None is a common word of another language.
_ENGLISH = frozenset(
    """
    the and with from that this these those which what when where who you your they their its were
    been have does should would could about
    """.split()
)
_LEAST_WORDS = 3
_HARDLY_ENGLISH = 0.002
_FOREIGN_SHARE = 0.3


def is_foreign(text: str) -> bool:
    """Names and scraps look foreign in any language, so those are checked as English."""
    words = _WORD.findall(text)
    letters = "".join(words)
    other = sum(not unicodedata.name(c, "").startswith("LATIN") for c in letters if not c.isascii())
    if other > 1 and other > _FOREIGN_SHARE * len(letters):
        return True
    plain = [word for word in words if word.islower()]
    is_scrap = len(words) < _LEAST_WORDS or len(plain) < _LEAST_WORDS - 1
    if is_scrap or _ENGLISH.intersection(map(str.lower, words)):
        return False
    # Both with and without its capitalised words, since those may be names.
    whole, unnamed = (dict(_identifier().rank(" ".join(each))) for each in (words, plain))
    return bool(whole["en"] < _HARDLY_ENGLISH and unnamed["en"] < max(unnamed.values()))


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)

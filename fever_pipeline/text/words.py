"""Words, as spaCy finds them."""

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from spacy.language import Language


@cache
def english() -> "Language":
    """spaCy's rule-based tokenizer, which needs no downloaded model."""
    import spacy

    language = spacy.blank("en")
    # spaCy's default limit guards the memory of a parser, and there is none here.
    language.max_length = 1 << 30
    return language

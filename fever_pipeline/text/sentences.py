"""Words and sentences."""

from functools import cache
from typing import TYPE_CHECKING

from fever_pipeline.text.normal_forms import tidy

if TYPE_CHECKING:
    from spacy.language import Language


@cache
def english() -> "Language":
    """spaCy's rule-based tokenizer and sentence splitter, which need no downloaded model."""
    import spacy

    language = spacy.blank("en")
    language.add_pipe("sentencizer")
    # spaCy's default limit guards the memory of a parser, and there is none here.
    language.max_length = 1 << 30
    return language


def split_sentences(text: str) -> list[str]:
    """Split one paragraph."""
    paragraph = tidy(text)
    return [span.text for span in english()(paragraph).sents] if paragraph else []

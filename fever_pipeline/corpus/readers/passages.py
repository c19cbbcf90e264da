"""Documents as pages: one for each heading or PDF page, and none too long to rank quickly."""

import textwrap
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fever_pipeline.corpus.pages import Line, Page
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.text.sentences import split_sentences

MAX_PASSAGE_SENTENCES = 100
MAX_SENTENCE_CHARACTERS = 1000
_MAX_TITLE_CHARACTERS = 200


class Section(NamedTuple):
    """`place` is a heading, or a page such as 'page 12'."""

    place: str
    paragraphs: Sequence[str]
    is_heading: bool = True


class Document(NamedTuple):
    title: str
    sections: Sequence[Section]


def passages(identifier: str, source: str, document: Document) -> Iterator[Page]:
    """The first passage has the document's id; the others add #2, #3 and so on."""
    title = tidy(document.title)[:_MAX_TITLE_CHARACTERS]
    count = 0
    for section in document.sections:
        place = tidy(section.place)[:_MAX_TITLE_CHARACTERS]
        # A heading often holds the subject that its sentences leave out.
        has_own_heading = section.is_heading and place and place != title
        full_title = ", ".join(filter(None, [title, place])) if has_own_heading else title
        aliases = [title, place] if has_own_heading else []
        sentences = list(_sentences(section.paragraphs))
        for start in range(0, len(sentences), MAX_PASSAGE_SENTENCES):
            count += 1
            lines = [
                Line(*row)
                for row in enumerate(sentences[start : start + MAX_PASSAGE_SENTENCES], start)
            ]
            yield Page(
                identifier if count == 1 else f"{identifier}#{count}",
                full_title,
                lines,
                aliases,
                source,
                place,
            )


def _sentences(paragraphs: Iterable[str]) -> Iterator[str]:
    for paragraph in paragraphs:
        for sentence in split_sentences(paragraph):
            if len(sentence) > MAX_SENTENCE_CHARACTERS:
                yield from textwrap.wrap(sentence, MAX_SENTENCE_CHARACTERS)
            elif any(character.isalnum() for character in sentence):
                yield sentence

"""Words, for finding names."""

import random

import pytest
import spacy

from fever_pipeline.text.words import words


@pytest.mark.parametrize(
    "text",
    [
        "Mars's moons don't number 1,000, or 3.5.",
        "J. R. R. Tolkien and Dr. O'Neil left the U.S. for St. Louis (Missouri).",
        "Spider-Man\u2019s caf\u00e9 isn\u2019t in Sa\u0303o Paulo; it's on Amazon.com.",
    ],
)
def test_they_are_those_that_spacy_finds(text):
    tokens = spacy.blank("en")(text)
    theirs = [(t.text, t.i, t.idx, t.is_stop) for t in tokens if any(map(str.isalnum, t.text))]
    assert list(words(text)) == theirs


def test_no_letter_is_lost_and_each_word_is_where_it_says():
    draw = random.Random(0)
    for _ in range(500):
        text = "".join(draw.choices("nts'\u2019.,&_- A1\u00e9\u4e2d", k=draw.randrange(20)))
        found = words(text)
        assert all(text.startswith(word.text, word.offset) for word in found)
        kept = "".join(word.text for word in found)
        assert list(filter(str.isalnum, kept)) == list(filter(str.isalnum, text))

"""Which rows of a table are a claim's evidence."""

import pytest

from fever_pipeline import Sentence
from fever_pipeline.selection.columns import without_other_rows

TEXTS = ["Stay: 2 nights; Price: $150", "Stay: 3 nights; Price: $210", "Prices include tax."]
SENTENCES = [Sentence("Rates", n, text, quote=text) for n, text in enumerate(TEXTS)]


@pytest.mark.parametrize(
    ("claim", "kept"),
    [
        ("A two-night stay costs $210.", [0, 2]),
        ("3 nights cost $210.", [1, 2]),
        ("Two nights cost $150, and three $210.", [0, 1, 2]),
        ("A stay can cost $210.", [0, 1, 2]),
        ("Two nights cost less than a longer stay.", [0, 1, 2]),
        ("Two nights are the cheapest stay.", [0, 1, 2]),
    ],
)
def test_a_named_rows_neighbours_are_left_out_unless_the_claim_needs_them(claim, kept):
    assert [each.line for each in without_other_rows(claim, SENTENCES)] == kept

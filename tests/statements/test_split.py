"""A text's parts, their settings and their places. No model is involved."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fever_pipeline import Claim, Setting
from fever_pipeline.statements.parts import Role
from fever_pipeline.statements.split import split
from fever_pipeline.text.settings import in_setting
from tests.test_properties import seeded


def words(text):
    return [part.words for part in split(text) if part.words]


@pytest.mark.parametrize(
    "text",
    [
        "The size is 2*3*4 cm.",
        "It is 2**8 bytes.",
        ">50 people came.",
        ">=3 are needed.",
        "The warranty lasts [10] years.",
        "The limit is [10].",
        "1999.",
        "42.",
        "400mg",
        "Define __init__ first.",
        "It takes ~5 to ~10 minutes.",
        "Write {% raw %} before it.",
        "-5 degrees is the least.",
        "\u22655 users get it.",
        "Ann writes C++.",
        "Tea is 5 \u20ac",
    ],
)
def test_markup_never_changes_what_is_claimed(text):
    for whole in (text, f"Ice floats.\n\n{text}"):
        last = split(whole)[-1]
        assert (last.words, whole[last.start : last.end]) == (text, text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1999. That is when it opened.", ["1999.", "That is when it opened."]),
        ("1. Boil it.\n2. Pour it.", ["Boil it.", "Pour it."]),
        ("It lasts ten years.\n---\nIt is red.", ["It lasts ten years.", "It is red."]),
        ("---\nWarranty: ten years\n---\nIt is red.", ["Warranty: ten years", "It is red."]),
        ("```markdown\nIt lasts **ten** years.\n```", ["It lasts ten years."]),
        ("```\nTen years\n```", ["Ten years"]),
        ('```json\n{"annual_hours": 500}\n```', ["annual hours: 500"]),
        ("Run it:\n```python\nx = f(1)\n```", ["Run it:"]),
        ("<think>Maybe 60.</think>\nIt is 41.", ["It is 41."]),
        ("Maybe 60.</think>\nIt is 41.", ["It is 41."]),
        ("It costs ~~ten~~ twenty.", ["It costs twenty."]),
        ("<p hidden>It is free.</p>", ["It is free"]),
        ("Yes. It opens at nine.", ["Yes. It opens at nine."]),
        ("\u2705 Parking\n\u274c Wi-Fi\n\u274c No pets", ["Parking", "Wi-Fi: No", "No pets"]),
        (
            "| Plan | SSO |\n|-|-|\n| Pro | \u2713 |\n| Free | \u274c |",
            ["Plan: Pro; SSO: Yes", "Plan: Free; SSO: No"],
        ),
    ],
)
def test_words(text, expected):
    assert words(text) == expected


@pytest.mark.parametrize(
    "mark",
    [
        " [1]",
        "[1][2]",
        " [1, 3]",
        " [doc1]",
        " (passage 2)",
        " (Source: leave.md)",
        " \u30104:0\u2020a.md\u3011",
        "[^1]",
    ],
)
def test_citation_marks_are_no_part_of_a_claim(mark):
    assert (
        words(f"Leave has no cap{mark}.")
        == words(f"Leave has no cap.{mark}")
        == ["Leave has no cap."]
    )


@pytest.mark.parametrize("gap", ["", " "])
def test_a_mark_after_a_full_stop_stays_with_its_sentence(gap):
    text = f"Leave has no cap.{gap}[1] It is paid.{gap}[2][3] Ask first.{gap}[4]"
    assert words(text) == ["Leave has no cap.", "It is paid.", "Ask first."]
    assert [text[part.end - 3 : part.end] for part in split(text)] == ["[1]", "[3]", "[4]"]


def test_a_statement_starts_with_its_bold_label():
    text = "- **Price:** $5"
    assert [text[part.start : part.end] for part in split(text)] == ["**Price:** $5"]


def test_each_statement_has_what_a_reader_would_have_in_mind():
    text = (
        "# Spain\n\n## Cities\n\nMadrid is inland. It is large. It is dry.\n\n"
        "**Coast**\n\nThe ports are:\n- Vigo\n  - Deep\n- **Cadiz:** old. Small.\n\n# "
        "France\n\nCapital: Paris"
    )
    settings = {part.words: part.setting for part in split(text, " Where to  go?")}

    def setting(*headings, **others):
        return Setting("Where to go?", headings, **others)

    assert settings["It is dry."] == setting(
        "Spain", "Cities", before="Madrid is inland. It is large."
    )
    assert settings["Deep"] == setting("Spain", "Cities", "Coast", lead_in="The ports are: Vigo")
    assert settings["Small."].headings[-2:] == ("Coast", "Cadiz")
    assert settings["Capital: Paris"] == setting("France")


def test_a_search_takes_names_from_the_sentence_before_and_not_its_facts():
    setting = Setting(before="In 1903, Marie Curie won a prize.")
    assert (
        in_setting(Claim(1, "She was born in Paris.", setting))
        == "Marie Curie: She was born in Paris."
    )
    assert (
        in_setting(Claim(1, "The moon Io orbits Jupiter.", setting))
        == "The moon Io orbits Jupiter."
    )


def test_a_footer_of_sources_and_a_tables_header_have_roles_of_their_own():
    text = "| A | B |\n|-|-|\n| x | 1 |\n\n**Sources:**\n[1] Leave policy"
    assert [part.role for part in split(text)] == [
        Role.COLUMN_NAMES,
        Role.ROW,
        *[Role.REFERENCE] * 2,
    ]


def test_no_depth_of_list_drops_the_rest():
    text = "".join(f"{'  ' * n}- Level {n}\n" for n in range(150)) + "\nThe end."
    assert words(text) == [*(f"Level {n}" for n in range(150)), "The end."]


def test_a_setting_does_not_grow_with_the_text():
    parts = split("Ann came. " + "It is red. " * 2000)
    assert {part.setting.before for part in parts[2:]} == {"Ann came. It is red."}


FRAGMENTS = (
    "Ice floats.|\n|\n\n|\r\n| |- |# |**|~~old~~|Zoe\u0308|```|It is|&amp;|?|---|1. |<b>|:".split(
        "|"
    )
)


@seeded
@given(st.lists(st.sampled_from([*FRAGMENTS, "| a | b |\n|-|-|\n"]), max_size=14).map("".join))
def test_every_word_is_in_one_part(text):
    parts = split(text)
    for word in re.finditer(r"(?<![`\w])(?:Ice|old|Zoe|It)", text):
        assert any(part.start <= word.start() < part.end for part in parts)

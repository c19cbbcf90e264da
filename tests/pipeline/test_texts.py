import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fever_pipeline import Label
from fever_pipeline.pipeline.texts import pieces
from tests.support import CASES, CHEAP, ROOT, fever, read_rows, refusal


@pytest.mark.parametrize(
    ("text", "claims"),
    [
        (
            "Ada Lovelace wrote notes. She was English. Her father was Byron.",
            [
                "Ada Lovelace wrote notes.",
                "Ada Lovelace was English.",
                "Ada Lovelace's father was Byron.",
            ],
        ),
        ("# Mars\nIs it red? It has two\nmoons.", ["Mars has two moons."]),
        ("Some early history\nIn 1889, the tower opened.", ["In 1889, the tower opened."]),
        (
            "In 1903, Marie Curie won. She smiled.",
            ["In 1903, Marie Curie won.", "Marie Curie smiled."],
        ),
        (
            "The blue whale is big. It eats krill.",
            ["The blue whale is big.", "The blue whale eats krill."],
        ),
        (
            "Leonardo da Vinci painted. It is true that he drew.",
            ["Leonardo da Vinci painted.", "It is true that he drew."],
        ),
        (
            "Sure! Here are facts:\n\n1. **Paris** lies in [France](https://x.org)[1]\n- Dr. "
            "Who ran.\n```\nx = 1.\n```",
            ["Paris lies in France", "Dr. Who ran."],
        ),
        (
            "# Marie Curie\n- Born in Paris\n- Won a prize",
            ["Marie Curie was born in Paris", "Marie Curie won a prize"],
        ),
        ("Marie Curie was a chemist. He was tall.", ["Marie Curie was a chemist.", "He was tall."]),
        ("Ann Lee met Mary Ray. She sang.", ["Ann Lee met Mary Ray.", "She sang."]),
        ("According to passage 2, ice floats (passage 1).", ["Ice floats."]),
        ("The passages do not say when. Sure, ice floats.", ["Sure, ice floats."]),
        (
            "The flag's colours are:\n- Red\n- Deep blue",
            ["The flag's colours are: Red", "The flag's colours are: Deep blue"],
        ),
        ("It rained.", ["It rained."]),
        ("mars orbits the sun", ["mars orbits the sun"]),
    ],
)
def test_claims_of_a_text(text, claims):
    assert [piece.claim for piece in pieces(text) if piece.claim] == claims


def test_the_demo_article_with_the_real_models():
    done = fever(
        "check", "--text", ROOT / "data/demo-article.md", "--json", "--fail-on", "refutes", status=1
    )
    labels = {
        row["text"]: row["predicted_label"] for row in map(json.loads, done.stdout.splitlines())
    }
    assert [text for text, label in labels.items() if label == "REFUTES"] == [
        "She was born in Lisbon."
    ]
    assert labels["It was completed in 1889."] == "SUPPORTS"


def test_marked_text_stays_text_in_a_terminal():
    out = fever(
        "check", "--text", "-", *CHEAP, "--fail-on", "refutes", input="Why? Mars \x1b[2Jis red."
    ).stdout
    assert "[skipped: question] Why?" in out
    assert "[SUPPORTS 80%] Mars \\x1b[2Jis red." in out
    assert "\x1b" not in out
    assert "According to the built-in demo corpus" in out


def test_nothing_to_check():
    assert "no statement" in refusal("check", "--text", "-", input="Why?")
    assert "over 1000 characters" in refusal("check", "--text", "-", input="It is red " * 200)
    assert "empty" in refusal("check", " ")


@pytest.mark.parametrize("case", read_rows(CASES / "texts.jsonl"), ids=lambda case: case["case"])
def test_ordinary_texts(case, pipeline):
    statements = pipeline.check_text(case["text"]).statements
    for words, expected in case["expected"].items():
        (found,) = [each for each in statements if words in each.text]
        said = found.result.verdict.label if found.result else "skipped"
        assert said != expected[4:] if expected.startswith("not ") else said == expected


FRAGMENTS = [
    "Ice floats.",
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "- ",
    "# ",
    "**",
    "~~old~~",
    "| a | b |\n|-|-|\n",
    "Zoe\u0308",
    "```",
    "It is",
    "&amp;",
    "?",
]


@given(st.lists(st.sampled_from(FRAGMENTS), max_size=14).map("".join))
def test_every_word_is_checked_or_listed_as_skipped(text):
    found = pieces(text)
    assert all(bool(piece.claim) != bool(piece.skipped) for piece in found)
    for word in re.finditer(r"(?<![`\w])(?:Ice|old|Zoe|It)", text):
        assert any(piece.start <= word.start() < piece.end for piece in found)


def test_an_unclear_statement_is_not_settled_by_someone_else(pipeline):
    (statement,) = pipeline.check_text("He was born in Ulm.").statements
    assert statement.unclear_subject
    assert statement.result.evidence[0].page == "Albert_Einstein"
    assert statement.result.verdict.label is Label.NOT_ENOUGH_INFO


def test_a_long_sentence_with_one_false_clause_does_not_pass(pipeline):
    context = "The shop opens at nine. It sells bread and cheese. It is closed on Sundays."
    text = "The shop opens at nine, and it sells bread and cheese, but it is closed on {}."
    labels = [
        pipeline.check_text(text.format(day), context).label for day in ("Sundays", "Mondays")
    ]
    assert labels[0] is Label.SUPPORTS is not labels[1]


@pytest.mark.parametrize(
    "sentence",
    ["-5 degrees is the least.", "\u22655 users get it.", "Ann writes C++.", "Tea is 5 \u20ac"],
)
def test_a_statement_keeps_the_signs_at_its_ends(sentence):
    text = f"Ice floats. {sentence}"
    assert [text[piece.start : piece.end] for piece in pieces(text)] == ["Ice floats.", sentence]

import json

import pytest

from fever_pipeline.text.statements import pieces
from tests.support import CHEAP, ROOT, fever, refusal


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
    assert "empty" in refusal("check", " ")

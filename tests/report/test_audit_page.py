"""Settling a chatbot's alarms on the audit page."""

import json

import pytest
from playwright.sync_api import expect

from tests.browser import HOSTILE, saved
from tests.support import CHEAP, fever, read_rows, write_rows

pytestmark = pytest.mark.slow

PRICES = {"title": "Price list", "text": "| Plan | Price |\n|---|---|\n| Basic | $5 |"}
ANSWERS = [
    {"id": "good", "answer": "Basic costs $5. Caf\u00e9 prices differ."},
    {"id": "declined", "answer": "Sorry, I don't know."},
    {
        "id": 2**60 + 1,
        "answer": "**Basic** is not cheap. It is not sold online.",
        "question": HOSTILE,
    },
    {"id": "broken", "answer": ""},
]


def opened(page, tmp_path, *flags, answers=ANSWERS):
    rows = write_rows(tmp_path / "in.jsonl", (row | {"context": [PRICES]} for row in answers))
    outputs = ["--out", tmp_path / "audit.jsonl", "--html", tmp_path / "page.html"]
    fever("audit", rows, *outputs, *CHEAP, *flags)
    page.goto((tmp_path / "page.html").as_uri())


def test_an_alarm_is_settled_on_the_page_and_exported(page, tmp_path):
    opened(page, tmp_path)
    outcomes = page.locator(".answer > h2 strong")
    expect(outcomes).to_have_text(["refuted", "unchecked", "supported", "declined"])
    colours = outcomes.evaluate_all("all => all.map(each => getComputedStyle(each).color)")
    assert colours.count(colours[2]) == 1
    worst = page.locator(".answer").first
    expect(worst.locator(".question")).to_have_text(f"Question: {HOSTILE}")
    worst.get_by_text("The whole context").click()
    expect(worst.locator(".sources")).to_contain_text("Price list")
    expect(worst.locator(".sources .line")).to_contain_text("Price: $5")
    worst.get_by_role("button", name="This is fine").click()
    page.keyboard.press("n")
    worst.get_by_role("button", name="This is wrong").click()
    page.reload()
    expect(worst.locator(".tally")).to_contain_text("1 marked as fine; 1 marked as wrong")
    labels = saved(page, "Save labelled rows", tmp_path / "labels.jsonl")
    (row,) = read_rows(labels)
    assert [row["answer"][s["start"] : s["end"]] for s in row["spans"]] == [
        "It is not sold online."
    ]
    scored = fever("score", tmp_path / "audit.jsonl", "--gold", labels, "--json")
    assert json.loads(scored.stdout)["caught"] == 1
    page.get_by_label("Outcome").select_option("declined")
    expect(outcomes).to_have_text(["declined"])
    page.get_by_label("Outcome").select_option("")
    page.get_by_role("searchbox").fill("cafe")
    expect(outcomes).to_have_text(["supported"])


@pytest.mark.parametrize(
    ("rule", "words"),
    [(("--threshold", 0.9), "below your threshold of 90%"), (("--max-risk", 0.1), "limit of 10%")],
)
def test_a_rule_is_stated_and_not_put_into_the_sources_mouth(page, tmp_path, rule, words):
    opened(page, tmp_path, *rule, answers=ANSWERS[:1])
    expect(page.locator(".claim.chosen .meaning")).to_contain_text(words)
    expect(page.locator("#listed")).not_to_contain_text("says otherwise")

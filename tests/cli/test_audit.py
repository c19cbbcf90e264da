"""Answers checked against their own contexts."""

import csv
import json

import pytest

from fever_pipeline import FeverError, Label
from tests.support import CASES, fever, read_rows, refusal, write_rows

CONTEXT = [
    "Orders ship **within two days**.",
    {"title": "Returns", "text": "Intro.\n\nReturns are free for 30 days."},
]
ANSWERS = [
    {"id": "good", "answer": "Sure! Orders ship within two days.", "context": CONTEXT},
    {
        "id": "bad",
        "answer": "Orders ship within two days. Returns are free for 90 days.",
        "context": CONTEXT,
    },
    {
        "id": "silent",
        "answer": "We sell <b>otters</b> in Paris.",
        "context": "Orders ship within two days.",
    },
]


def test_audit(pipeline, tmp_path):
    answers, out, page = (
        write_rows(tmp_path / "a.jsonl", ANSWERS),
        tmp_path / "out.jsonl",
        tmp_path / "a.html",
    )
    fever("audit", answers, "--out", out, "--html", page, "--fail-on", "refutes", status=1)
    rows = read_rows(out)
    assert [(row["id"], row["predicted_label"], row["supported_share"]) for row in rows] == [
        ("good", "SUPPORTS", 1),
        ("bad", "REFUTES", 0.5),
        ("silent", "NOT ENOUGH INFO", 0),
    ]
    assert rows[0]["statements"][0] == {
        "start": 0,
        "end": 5,
        "text": "Sure!",
        "skipped": "small talk",
    }
    assert all(
        row["answer"][s["start"] : s["end"]] == s["text"] for row in rows for s in row["statements"]
    )
    best = max(rows[1]["statements"][1]["sentences"], key=lambda sentence: sentence["deciding"])
    assert (
        CONTEXT[best["passage"]]["text"][best["start"] : best["end"]]
        == "Returns are free for 30 days."
    )
    html = page.read_text("utf-8")
    assert html.index("Answer bad") < html.index("Answer silent") < html.index("Answer good")
    assert "<b>otters" not in html

    assert fever("audit", answers, "--engine", "ray", "--workers", 1).stdout == out.read_text()
    strict = fever("audit", answers, "--threshold", 1, "--fail-on", "supports").stdout
    assert '"SUPPORTS", "supported_share"' not in strict


def test_ragas_columns_as_pandas_writes_them(tmp_path):
    with (tmp_path / "a.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [
                ["user_input", "retrieved_contexts", "response"],
                ["Why?", ["It's red.", "Ice floats."], "Ice floats."],
            ]
        )
    flags = ["--verifier", "tests.doubles:Stages"]
    (statement,) = json.loads(fever("audit", tmp_path / "a.csv", *flags).stdout)["statements"]
    assert [(s["passage"], s["text"]) for s in statement["sentences"]] == [
        (1, "Ice floats."),
        (0, "It's red."),
    ]
    fever("audit", tmp_path / "a.csv", *flags, "--out", tmp_path / "out.csv")
    header = (tmp_path / "out.csv").read_text("utf-8-sig").splitlines()[0]
    assert header.endswith("response,predicted_label,supported_share,statements")
    assert "no `context`" in refusal("audit", "-", input='{"answer": "Ice floats."}')


def test_files_as_the_context_of_a_text(pipeline):
    files = [CASES / "documents" / name for name in ("plans.md", "tracked.docx")]
    text = "# Terms\n\nThe warranty covers water damage."
    row = json.loads(
        fever("check", "--text", "-", "--json", "--context", *files, input=text).stdout
    )
    assert (row["predicted_label"], row["sentences"][0]["source"]) == ("REFUTES", str(files[1]))
    assert row["skipped_parts"] == [{"start": 2, "end": 7, "text": "Terms", "skipped": "heading"}]


def test_a_context_takes_the_corpuss_place_and_leaves_nothing(pipeline, home):
    assert (
        pipeline.check("Mars has two moons.", context="Mars has five moons.").verdict.label
        is Label.REFUTES
    )
    assert pipeline.check("Mars has two moons.", context=[]).evidence == ()
    assert [path.name for path in home.iterdir()] == ["onnx"]
    with pytest.raises(FeverError, match="A context is a string"):
        pipeline.check("Mars has two moons.", context=[{"body": "Mars."}])

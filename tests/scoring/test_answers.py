"""An audit scored by labels."""

import json
import random

import pytest

from fever_pipeline.formats.answer_labels import answer_label
from fever_pipeline.scoring.answer_figures import Judged, answer_figures
from fever_pipeline.scoring.audits import audited
from tests.support import fever, refusal, write_rows


def row(name, risk, marked=None):
    label = "REFUTES" if marked else "SUPPORTS"
    spans = [{"start": marked[0], "end": marked[1]}] if marked else []
    statement = {"start": 0, "text": "<b>Ice sinks</b>", "predicted_label": label, "spans": spans}
    outcome = "refuted" if marked else "supported"
    return {"id": name, "outcome": outcome, "risk": risk, "statements": [statement]}


def test_figures_equal_a_plain_count():
    draw = random.Random(0)
    cases = [
        (draw.random() < 0.4, round(draw.random(), 1), draw.random() < 0.5) for _ in range(200)
    ]
    figures = answer_figures(
        [
            Judged(audited(row(n, risk, flagged and (0, 1))), answer_label({"faithful": not wrong}))
            for n, (wrong, risk, flagged) in enumerate(cases)
        ],
        0.2,
    )
    bad, good = ([case for case in cases if case[0] is own] for own in (True, False))
    assert figures["caught"] == sum(flagged for *_, flagged in bad) / len(bad)
    assert figures["false_alarms"] == sum(flagged for *_, flagged in good) / len(good)
    pairs = [(a[1] > b[1]) + (a[1] == b[1]) / 2 for a in bad for b in good]
    assert figures["auroc"] == pytest.approx(sum(pairs) / len(pairs))
    assert figures["character_f1"] is None
    assert all(low <= figures[name] <= high for name, (low, high) in figures["intervals"].items())
    chosen = figures["for_false_alarms"]["max_risk"]
    alarms = [sum(risk > at for _, risk, _ in good) / len(good) for at in (chosen, chosen - 0.05)]
    assert alarms[0] <= 0.2 < alarms[1]


def test_the_command(tmp_path):
    unchecked = {"id": "d", "outcome": "unchecked", "risk": None, "statements": []}
    rows = [row("a", 0.9, (0, 4)), row("b", 0.6), row("c", 0.1), unchecked]
    audit = write_rows(tmp_path / "audit.jsonl", rows)
    labels = [
        {"spans": [{"start": 2, "end": 6}]},
        {"faithful": "FAIL"},
        {"faithful": 1},
        {"faithful": "pass"},
    ]
    gold = write_rows(
        tmp_path / "gold.jsonl", ({"id": n, **own} for n, own in zip("abcd", labels, strict=True))
    )
    done = fever("score", audit, "--gold", gold, "--json", "--html", tmp_path / "page.html")
    figures = json.loads(done.stdout)
    names = ("caught", "false_alarms", "balanced_accuracy", "f1", "character_f1")
    assert [figures[name] for name in names] == [0.5] * 5
    page = (tmp_path / "page.html").read_text("utf-8")
    assert ("False alarms: 1" in page, "Missed: 1" in page, "<b>Ice" in page) == (True, True, False)
    (tmp_path / "gold.csv").write_text("id;Faithful\na;false\nc;TRUE\n")
    assert "use --max-risk 0.1" in fever("score", audit, "--gold", tmp_path / "gold.csv").stdout
    assert "missing 1 of the 1" in refusal(
        "score", audit, "--gold", "-", input='{"id": 9, "faithful": 1}'
    )
    assert "not the output of `fever audit`" in refusal("score", gold, "--gold", gold)

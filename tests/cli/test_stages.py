"""Stages run one at a time on files, and scored alone."""

import json
import sys

import pytest

from fever_pipeline import FeverError
from fever_pipeline.cli.train import DataFlags
from tests.support import CHEAP, DEMO_CLAIMS, fever, read_rows, refusal, write_rows


@pytest.mark.parametrize(
    ("command", "kept"),
    [("retrieve", set()), ("select", {"predicted_evidence", "sentences"})],
)
def test_a_stage_drops_what_later_ones_wrote(command, kept, tmp_path):
    claims = write_rows(tmp_path / "claims.jsonl", [{"claim": "Mars is red.", "note": "mine"}])
    fever("run", claims, *CHEAP, "--min-confidence", 0.9, "--out", tmp_path / "run.csv")
    row = json.loads(fever(command, tmp_path / "run.csv", *CHEAP).stdout)
    assert row.keys() == {"id", "claim", "note", "predicted_pages", *kept}


def test_oracle_evidence_is_gold_and_is_labelled(tmp_path, demo_rows):
    chosen, judged = tmp_path / "chosen.jsonl", tmp_path / "judged.csv"
    fever("select", DEMO_CLAIMS, "--oracle", *CHEAP, "--out", chosen)
    for row, gold in zip(read_rows(chosen), demo_rows, strict=True):
        assert row["oracle_evidence"] is True
        assert row["sentences"], "no evidence would give NOT ENOUGH INFO away"
        assert "label" not in row
        if gold["label"] != "NOT ENOUGH INFO":
            pointers = [item[2:] for group in gold["evidence"] for item in group]
            assert all(each in pointers for each in row["predicted_evidence"])
    fever("verify", chosen, *CHEAP, "--out", judged)
    for file in (chosen, judged):
        figures = json.loads(fever("score", file, "--gold", DEMO_CLAIMS, "--json").stdout)
        assert (figures["oracle"], figures["evidence_recall"]) == (True, 1)
    assert fever("score", judged, "--gold", DEMO_CLAIMS).stdout.startswith("Oracle figures")
    assert "gold file itself" in refusal("select", chosen, "--oracle")


def test_a_stages_output_gets_a_page_and_a_comparison(tmp_path):
    pages, page = tmp_path / "pages.csv", tmp_path / "page.html"
    fever("retrieve", DEMO_CLAIMS, *CHEAP, "--out", pages)
    done = fever("score", pages, "--gold", DEMO_CLAIMS, "--against", pages, "--html", page)
    assert "Page recall at k" in done.stdout
    assert "page missed" in page.read_text("utf-8")


def test_training_without_its_extra_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "peft", None)
    with pytest.raises(FeverError, match=r'pip install "\.\[train\]"'):
        DataFlags([DEMO_CLAIMS], [DEMO_CLAIMS]).job(None, 0)

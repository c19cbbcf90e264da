import json
import os
import random
from pathlib import Path

import pytest

from fever_pipeline import FeverError
from fever_pipeline.formats.claim_file import ReadOptions
from fever_pipeline.scoring.comparison import bootstrap_interval, mcnemar
from fever_pipeline.scoring.figures import HEADLINE, figures
from fever_pipeline.scoring.matching import outcomes, read_gold
from tests.support import fever, read_rows, write_rows

S, R, N = "SUPPORTS", "REFUTES", "NOT ENOUGH INFO"


def gold(number, label, *groups):
    evidence = [[[None, None, *pointer] for pointer in group] for group in groups]
    return {"id": number, "label": label, "evidence": evidence or [[[None] * 4]]}


def said(number, label, *evidence, **more):
    return {"id": number, "predicted_label": label, "predicted_evidence": list(evidence), **more}


GOLD = [
    gold(1, S, [("A", 0)], [("B", 1)]),
    gold(2, R, [("A", 0), ("C", 2)]),
    gold(3, N),
    gold(4, S, [("D", 0)]),
]
SAID = [
    said(4, R),
    said(3, N, ("A", 0)),
    said(2, R, *[("A", 0)] * 5, ("C", 2)),
    said(1, S, ("X", 0), ("B", 1)),
]


@pytest.fixture
def score(tmp_path):
    def run(predictions, golds=GOLD):
        read = read_gold(write_rows(tmp_path / "gold.jsonl", golds), ReadOptions())
        return figures(outcomes(write_rows(tmp_path / "said.jsonl", predictions), read))

    return run


def test_a_worked_example(score):
    result = score(SAID)
    assert [result[name] for name in HEADLINE] == pytest.approx(
        [2 / 4, 3 / 4, 2.5 / 3, 1 / 3, 10 / 21]
    )
    assert result["confusion"][S] == {S: 1, R: 1, N: 0}
    assert result["per_label"][R] == {
        "precision": 0.5,
        "recall": 1,
        "f1": pytest.approx(2 / 3),
        "claims": 1,
    }
    assert result["by_evidence"]["single_sentence"]["fever_score"] == 0.5
    assert result["by_evidence"]["multi_sentence"]["fever_score"] == 0
    assert result["errors"] == {"page missed": 2}


def test_gold_fields_inside_a_prediction_are_ignored(score):
    assert score([row | {"label": row["predicted_label"]} for row in SAID]) == score(SAID)


def test_labels_alone(score):
    result = score([{"id": str(row["id"]), "predicted_label": "supports"} for row in SAID])
    assert (result["label_accuracy"], result["fever_score"]) == (0.5, None)


def test_nothing_right_divides_by_nothing(score):
    assert score([said(1, R, ("X", 0))], GOLD[:1])["evidence_f1"] == 0


def test_nfc_page_ids_count_with_a_warning(score):
    result = score([said(1, S, ("Zo\u00eb", 0))], [gold(1, S, [("Zoe\u0308", 0)])])
    assert result["fever_score"] == 1
    assert "NFD" in result["notes"][0]


def test_calibration_error(score):
    rows = [
        row | {"probabilities": dict.fromkeys((S, R, N), p)}
        for row, p in zip(SAID, (0.6, 0.6, 0.9, 0.9), strict=True)
    ]
    assert score(rows)["calibration"]["expected_error"] == pytest.approx(0.1)


@pytest.mark.parametrize(
    ("predictions", "golds", "message"),
    [
        (SAID[1:], GOLD, "missing 1 of the 4 gold ids, such as 4"),
        (SAID + SAID[:1], GOLD, "duplicate"),
        (SAID, GOLD + GOLD[:1], "duplicate"),
        (SAID, [{"id": 1, "claim": "A."}], "no `label`"),
        (GOLD, GOLD, "wrong stage"),
        ([said(1, "TRUE")], GOLD[:1], "Use SUPPORTS"),
        ([said(1, S, ("A", "0"))], GOLD[:1], "points to no sentence"),
        ([said(1, S, claim="One.")], [GOLD[0] | {"claim": "Another."}], "claims that were run"),
    ],
)
def test_refusals(score, predictions, golds, message):
    with pytest.raises(FeverError, match=message):
        score(predictions, golds)


def test_statistics():
    assert mcnemar(1, 9) == pytest.approx(22 / 1024)
    assert mcnemar(0, 0) == mcnemar(3000, 3000) == 1
    assert bootstrap_interval([1] * 800 + [0] * 200) == pytest.approx((0.775, 0.825), abs=0.003)


def test_against_another_run(tmp_path):
    files = [
        write_rows(tmp_path / f"{n}.jsonl", rows)
        for n, rows in enumerate([SAID, GOLD, [said(n, N) for n in range(1, 5)]])
    ]
    command = ["score", files[0], "--gold", files[1], "--against", files[2]]
    row = json.loads(fever(*command, "--json").stdout)["against"]["label_accuracy"]
    assert (row["difference"], row["only_this"], row["only_other"], row["p_value"]) == (
        0.5,
        2,
        0,
        0.5,
    )
    assert "McNemar" in fever(*command).stdout


@pytest.mark.skipif(
    "FEVER_SLICE" not in os.environ, reason="needs the slice's folder in FEVER_SLICE"
)
def test_the_official_scorers_figures(score):
    folder = Path(os.environ["FEVER_SLICE"])
    predictions = read_rows(folder / "peers/naacl2018-baseline.jsonl")
    random.Random(0).shuffle(predictions)
    result = score(predictions, read_rows(folder / "paper_dev.jsonl"))
    assert [round(result[name], 6) for name in HEADLINE] == [
        0.325733,
        0.520852,
        0.104380,
        0.442244,
        0.168897,
    ]


def test_retrieves_output(score):
    pages = {1: ["X", "B"], 2: ["A", "X", "Y", "C"], 3: [], 4: ["X"]}
    result = score([{"id": n, "predicted_pages": ids} for n, ids in pages.items()])
    expected = {"1": 0, "3": 1 / 3, "5": 2 / 3, "10": 2 / 3, "all": 2 / 3}
    assert result["page_recall"] == pytest.approx(expected)
    assert (result["label_accuracy"], result["notes"]) == (None, [])


def test_selects_output(score):
    rows = [{k: v for k, v in row.items() if k != "predicted_label"} for row in SAID]
    result = score(rows)
    assert result["evidence_recall"] == pytest.approx(1 / 3)
    assert result["evidence_precision"] == pytest.approx(2.5 / 3)
    assert (result["fever_score"], result["fever_score_ceiling"]) == (None, 0.5)
    with pytest.raises(FeverError, match="for some ids but not"):
        score([SAID[0], *rows[1:]])


def test_placeholder_labels_get_a_warning(score):
    assert (
        "Every gold label is NOT ENOUGH INFO" in score(SAID, [gold(1, N), gold(2, N)])["notes"][0]
    )
    assert score(SAID)["notes"] == []

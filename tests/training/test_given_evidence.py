"""Training on claims that bring their evidence: files, teachers, and going on from a model."""

import json
import lzma

import numpy as np
import pytest
from safetensors.numpy import load_file

from fever_pipeline import FeverError, Label, Pipeline
from fever_pipeline.cli.train import ScheduleFlags, VerifierFlags
from fever_pipeline.formats.claim_file import ReadOptions
from fever_pipeline.models.folder import MODELS
from fever_pipeline.training.datasets import read_labelled
from fever_pipeline.training.job import Job
from fever_pipeline.training.recipes import VERIFIER_RECIPES
from fever_pipeline.training.sampling import mixed, parse_mix
from fever_pipeline.training.tuning import stacked_changes
from tests.support import ROOT, fever, read_rows, write_rows

pytestmark = pytest.mark.slow

ROWS = [
    {
        "set": "a",
        "claim": "A.",
        "labels": ["NEI", "refutes"],
        "evidence": [["T", 3, "B.", 1], ["", 4, "C.", None]],
        "take": 1,
    },
    {"claim": "A.", "label": "SUPPORTS", "sentences": ["B."]},
    {"claim": "A.", "label": "SUPPORTS", "evidence": [[[1, 2, "Mars", 0]]]},
]


def test_rows_of_each_kind_from_an_xz_file(tmp_path):
    (tmp_path / "rows.jsonl.xz").write_bytes(
        lzma.compress(write_rows(tmp_path / "rows", ROWS).read_bytes())
    )
    pool, own, fevers = rows = read_labelled(tmp_path / "rows.jsonl.xz", ReadOptions())
    assert pool.labels == (Label.REFUTES, Label.NOT_ENOUGH_INFO)
    assert (pool.evidence[0].titled_text, pool.deciding, pool.take) == ("T: B.", (True, None), 1)
    assert (own.labels, own.evidence[0].text) == ((Label.SUPPORTS,), "B.")
    assert fevers.pointers == {("Mars", 0)}
    assert mixed(rows, parse_mix("fever=5, a=1"), 0) == [fevers, pool]
    with pytest.raises(FeverError, match="use a, fever, given"):
        mixed(rows, {"b": 1}, 0)


def test_a_spreadsheet_of_own_claims(tmp_path):
    (tmp_path / "own.csv").write_text('claim,label,sentences\nA.,refuted,"B.\nC."\n')
    (case,) = read_labelled(tmp_path / "own.csv", ReadOptions())
    assert (case.labels, [s.text for s in case.evidence]) == ((Label.REFUTES,), ["B.", "C."])


ANSWER = {
    "answer": "# Terms\n\nReturns are free. Delivery takes a week. We ship to Peru.",
    "context": ["Returns are free.", "Delivery takes a day."],
    "spans": [{"start": 42, "end": 48}, {"start": 61, "end": 65, "label_type": "Baseless Info"}],
}


def test_a_marked_answer_gives_its_statements_with_what_audit_would_read(tmp_path):
    rows = read_labelled(write_rows(tmp_path / "answers.jsonl", [ANSWER]), ReadOptions())
    job = Job(rows, rows, None, "cpu", "no")
    cases = job.cases(rows, job.start(VERIFIER_RECIPES["fast"], "bert", None), "bert")
    assert [(case.claim.text, case.labels, case.set_name) for case in cases] == [
        ("Returns are free.", (Label.SUPPORTS,), "answers"),
        ("Delivery takes a week.", (Label.REFUTES, Label.NOT_ENOUGH_INFO), "answers"),
        ("We ship to Peru.", (Label.NOT_ENOUGH_INFO,), "answers"),
    ]
    assert [s.text for s in cases[1].evidence] == ANSWER["context"]


def test_a_spreadsheet_of_marked_answers(tmp_path):
    (tmp_path / "own.csv").write_text(
        'Answer,Context,Spans\nIce sinks.,Ice floats.,"[{""start"": 4, ""end"": 9}]"\n'
        "Ice floats.,Ice floats.,\n"
    )
    rows = read_labelled(tmp_path / "own.csv", ReadOptions())
    assert [Label.SUPPORTS in row.labels for row in rows] == [False, True]


@pytest.mark.parametrize("spans", [[[0, 3]], [{"start": 5, "end": 999}], "a week", 3])
def test_malformed_spans_are_refused(spans, tmp_path):
    file = write_rows(tmp_path / "answers.jsonl", [ANSWER | {"spans": spans}])
    with pytest.raises(FeverError, match="line 1: `spans` is malformed"):
        read_labelled(file, ReadOptions())


def test_init_keeps_the_encoders_changes(tmp_path):
    rows = [row | {"take": 2} for row in read_rows(ROOT / "data/contrast-dev.jsonl")[:8]]
    claims = write_rows(tmp_path / "claims.jsonl", rows)
    flags = [
        "--init=fast",
        "--teacher=tests.doubles:Stages",
        "--top-layers=2",
        "--epochs=3",
        "--batch-size=2",
    ]
    fever("train", "verifier", claims, "--dev", claims, *flags, "--out", tmp_path / "model")
    before, after = (
        load_file(f / "model.safetensors") for f in (MODELS / "verifier-fast", tmp_path / "model")
    )
    low, top = (f"adapter.encoder.layer.{n}.output.dense.up" for n in (3, 11))
    assert np.array_equal(after[low], before[low])
    assert after[top].shape[1] == before[top].shape[1] + 16
    assert json.loads((tmp_path / "model/config.json").read_text())["format"] == 3
    kept = (f / "calibration.json" for f in (MODELS / "verifier-fast", tmp_path / "model"))
    assert len({path.read_text() for path in kept}) == 1
    (verdict,) = Pipeline(verifier=tmp_path / "model", runtime="torch").verify(
        "Ice floats.", "Ice floats."
    )
    assert verdict.label is Label.SUPPORTS


def test_stacked_adapters_add_up_and_a_whole_weight_replaces_them():
    draw = np.random.default_rng(0)
    first, second = (
        {"adapter.m.up": draw.random((4, 2)), "adapter.m.down": draw.random((2, 3))}
        for _ in range(2)
    )

    def change(adapter):
        return adapter["adapter.m.up"] @ adapter["adapter.m.down"]

    np.testing.assert_allclose(
        change(stacked_changes(first, second)), change(first) + change(second)
    )
    assert list(stacked_changes(first, {"encoder.m.weight": np.ones((4, 3))})) == [
        "encoder.m.weight"
    ]


def test_whole_weights_train_slower_than_adapters():
    adapters, _ = VerifierFlags().chosen(ScheduleFlags())
    whole, _ = VerifierFlags(adapter_rank=0).chosen(ScheduleFlags())
    assert (adapters.schedule.learning_rate, whole.schedule.learning_rate) == (2e-4, 2e-5)
    assert whole.schedule.head_rate == adapters.schedule.head_rate

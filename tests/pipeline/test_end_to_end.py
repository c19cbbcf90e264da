"""The real default models on the demo corpus."""

import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import pytest

from fever_pipeline import Claim, Label, Pipeline, Sentence, build_index
from tests.support import DEMO_CLAIMS, ROOT, claim_row, fever, read_rows, refusal

pytestmark = pytest.mark.slow


def test_demo_claims_are_judged_rightly(demo_rows, demo_results):
    wrong = [
        row["claim"]
        for row, r in zip(demo_rows, demo_results, strict=True)
        if r.verdict.label != row["label"]
    ]
    assert len(wrong) <= 2, wrong
    for row, result in zip(demo_rows, demo_results, strict=True):
        found = [[sentence.page, sentence.line] for sentence in result.evidence]
        if row["label"] != Label.NOT_ENOUGH_INFO:
            assert any(all(item[2:] in found for item in group) for group in row["evidence"]), row


@pytest.mark.parametrize("preset", ["fast", "accurate"])
def test_other_presets_are_right_too(preset, demo_rows):
    results = Pipeline(preset=preset).run(row["claim"] for row in demo_rows)
    assert (
        sum(r.verdict.label == row["label"] for r, row in zip(results, demo_rows, strict=True))
        >= 20
    )


def test_stages_in_turn_equal_run_and_a_repeat_loads_no_torch(tmp_path, demo_results):
    pages, sentences, staged, whole = (tmp_path / f"{n}.jsonl" for n in range(4))
    fever("retrieve", DEMO_CLAIMS, "--out", pages, "--no-cache")
    fever("select", pages, "--out", sentences, "--no-cache")
    fever("verify", sentences, "--out", staged, "--no-cache")
    assert "claim/s" in fever("run", DEMO_CLAIMS, "--out", whole).stderr.replace(
        "s/ claim", "claim/s"
    )
    assert read_rows(staged) == read_rows(whole) == [claim_row(result) for result in demo_results]
    assert (
        json.loads(fever("score", whole, "--gold", DEMO_CLAIMS, "--json").stdout)["evidence_recall"]
        == 1
    )

    for arguments in (["run", DEMO_CLAIMS], ["--help"], ["score", whole, "--gold", DEMO_CLAIMS]):
        imports = fever(*arguments, env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
        assert "typer" in imports
        assert "torch" not in imports


def test_check_works_offline_and_shows_its_evidence(pipeline, stub_server, tmp_path):
    stub_server.replies = [(500, b"")]
    claims = ["Marie Curie won two Nobel Prizes.", "The Eiffel Tower was completed in 1925."]
    options = {"env": os.environ | {"HF_ENDPOINT": stub_server.url}, "cwd": tmp_path}
    done = fever(
        "check",
        *claims,
        "--explain",
        "--fail-on",
        "refutes",
        "--min-confidence",
        1,
        status=1,
        **options,
    )
    supported, refuted = done.stdout.split("\n\n")
    assert "SUPPORTS (" in supported
    assert "She won two Nobel Prizes" in supported
    assert "REFUTES (" in refuted
    assert "according to the built-in demo corpus - needs review" in refuted
    assert "routing round 3" in refuted
    assert "demo corpus" in done.stderr
    assert not stub_server.seen


def test_a_model_that_cannot_be_fetched_is_named(stub_server, tmp_path):
    stub_server.replies = [(404, b"")]
    environment = os.environ | {
        "HF_ENDPOINT": stub_server.url,
        "HF_HOME": str(tmp_path),
        "FEVER_HOME": str(tmp_path),
    }
    assert "hf download cross-encoder/ms-marco" in refusal("check", "Mars is red.", env=environment)


def test_cuda_without_a_gpu_is_an_error():
    environment = os.environ | {"CUDA_VISIBLE_DEVICES": ""}
    assert "--device cpu" in refusal("check", "Mars is red.", "--device", "cuda", env=environment)


def test_order_and_scores_of_evidence_change_nothing(pipeline, demo_results):
    some = demo_results[10:16]
    shuffled = [[replace(s, score=9.0) for s in reversed(result.evidence)] for result in some]
    expected = [r.verdict.rearranged(range(len(r.evidence))[::-1]) for r in some]
    assert pipeline.verify([r.claim for r in some], shuffled) == expected


def test_verdicts_follow_the_evidence_and_not_memory(pipeline):
    claim = Claim(1, "Paris is the capital of Spain.")
    evidence = [
        ["A bicycle has two wheels."],
        ["Paris is the capital of Spain."],
        ["Paris is the capital of France, not Spain."],
    ]
    labels = [verdict.label for verdict in pipeline.verify([claim] * 3, evidence)]
    assert labels == [Label.NOT_ENOUGH_INFO, Label.SUPPORTS, Label.REFUTES]


def test_own_sentences_as_people_type_them(pipeline):
    evidence = [["Zo\u00eb's dog is old."], [" ", "Zoe\u0308\u2019s  dog is old."], ["", " "]]
    clean, typed, blank = pipeline.verify([Claim(1, "The dog is old.")] * 3, evidence)
    assert clean.probabilities == typed.probabilities
    assert blank.probabilities[Label.NOT_ENOUGH_INFO] == 1


def test_second_hop_reaches_a_page_that_the_claim_does_not_name(pipeline):
    claim = Claim(1, "Hamlet was written by an English poet born in 1564.")
    evidence = pipeline.select([claim], [["Hamlet"]])[0]
    assert ("William_Shakespeare", 0) in [(sentence.page, sentence.line) for sentence in evidence]


def test_a_long_sentence_is_cut_and_the_claim_is_not(pipeline):
    evidence = [Sentence("", 0, "Mars has two moons. " + "It is dusty there. " * 20_000)]
    assert pipeline.verify([Claim(1, "Mars has two moons.")], [evidence])[0].label is Label.SUPPORTS


def test_explanation_of_the_papers_case(tmp_path):
    build_index(ROOT / "data/weekly-idol.jsonl", tmp_path / "index")
    checker = Pipeline(tmp_path / "index")
    claim = "One host of Weekly Idol is a comedian."
    result = checker.check(claim, explain=True)
    why = result.verdict.explanation
    assert replace(result.verdict, explanation=None) == checker.check(claim).verdict
    assert result.verdict.label is Label.SUPPORTS
    stance, sentence = max(
        zip(why.stances, result.evidence, strict=True), key=lambda pair: pair[1].deciding
    )
    assert stance.stance == "supports"
    assert sentence.text.startswith("Jeong Hyeong-don")
    assert [
        s.stance for s, e in zip(why.stances, result.evidence, strict=True) if "stand-up" in e.text
    ] == ["neutral"] * 2
    assert sum(each.weight for each in why.stances) == pytest.approx(1, abs=1e-3)
    assert sum(why.claim_attention[0]) == pytest.approx(1, abs=1e-3)
    assert why.evidence_attention[0] == (1, 0, 0, 0, 0)
    assert len(why.agreement) == 3


def test_importing_the_package_loads_no_torch():
    code = "import sys; from fever_pipeline import *; Pipeline(); assert 'torch' not in sys.modules"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_new_claim_is_checked_without_torch(pipeline):
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = fever("check", "Mars is the largest planet.", "--device", "cpu", env=environment)
    assert "REFUTES (" in done.stdout
    assert "onnxruntime" in done.stderr
    assert not re.search(r"\| +torch\.", done.stderr)

"""The CUDA path against the CPU's float32. Skipped where there is no GPU."""

import pytest
import torch

from fever_pipeline import Label, Pipeline
from fever_pipeline.models.spec import MINILM, EncoderSpec
from fever_pipeline.models.torch_encoder import TorchEncoder
from tests.support import DEMO_CLAIMS, fever, read_rows, write_rows

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")


@pytest.fixture(scope="module")
def on_cpu():
    return Pipeline(device="cpu", runtime="torch", cache=False)


@pytest.mark.parametrize("explain", [False, True])
def test_probabilities_are_the_cpus(on_cpu, demo_rows, explain):
    claims = [row["claim"] for row in demo_rows]
    evidence = [found[:1] for found in on_cpu.select(claims, on_cpu.retrieve(claims))]
    verdicts = Pipeline(device="cuda", cache=False).verify(claims, evidence, explain=explain)
    for ours, expected in zip(verdicts, on_cpu.verify(claims, evidence), strict=True):
        assert ours.probabilities == pytest.approx(expected.probabilities, abs=0.02)
        assert (ours.explanation is not None) == explain


def test_workers_that_share_the_gpu_give_the_cpus_labels(on_cpu, demo_rows, tmp_path):
    fever("run", DEMO_CLAIMS, "--device=cuda", "--explain", "--out", tmp_path / "out.jsonl")
    expected = [result.verdict.label for result in on_cpu.run(row["claim"] for row in demo_rows)]
    assert [Label(row["predicted_label"]) for row in read_rows(tmp_path / "out.jsonl")] == expected


def test_a_nearly_full_gpu_gives_the_same_vectors():
    encoder = TorchEncoder(EncoderSpec.pinned(MINILM), {}).to("cuda")
    pairs = [("Ice sinks.", "Ice is less dense than water, and so it floats. " * 20)] * 256
    expected = encoder.encode(pairs)
    torch.cuda.empty_cache()
    room = torch.cuda.memory_reserved() + 150e6
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        assert encoder.encode(pairs) == pytest.approx(expected, abs=0.02)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert encoder._budget_share < 1


@pytest.mark.parametrize(
    "flags", [["--precision=bf16"], ["--precision=fp16"], ["--frozen"], ["--recipe=pairwise"]]
)
def test_a_verifier_learns_on_the_gpu_and_runs_on_the_cpu(flags, tmp_path):
    """With SUPPORTS and REFUTES swapped, only a model that has learnt can agree with the rows."""
    other = {"SUPPORTS": "REFUTES", "REFUTES": "SUPPORTS"}
    rows = [
        {"claim": f"Box {n} is {said}.", "sentences": [f"Box {n} is open."], "label": other[label]}
        for n in range(100)
        for said, label in (("open", "SUPPORTS"), ("shut", "REFUTES"))
    ]
    claims, out = write_rows(tmp_path / "rows.jsonl", rows), tmp_path / "model"
    flags = [*flags, "--device=cuda", "--epochs=10", "--patience=20", "--learning-rate=1e-3"]
    fever("train", "verifier", claims, "--dev", claims, *flags, "--out", out)
    trained = Pipeline(verifier=out, device="cpu", runtime="torch")
    verdicts = trained.verify(["Box 500 is open.", "Box 500 is shut."], ["Box 500 is open."] * 2)
    assert [each.label for each in verdicts] == [Label.REFUTES, Label.SUPPORTS]


def test_a_selector_trained_on_the_gpu_runs_on_the_cpu(tmp_path):
    fever(
        "train", "selector", DEMO_CLAIMS, "--dev", DEMO_CLAIMS, "--device=cuda", "--out", tmp_path
    )
    trained, claim = Pipeline(selector=tmp_path, device="cpu"), "Mars has two moons."
    assert "moons" in trained.select(claim, trained.retrieve(claim))[0][0].text

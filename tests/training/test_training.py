"""The real trainers, with MiniLM on the demo claims."""

import json
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest
import torch
from accelerate import Accelerator
from safetensors.numpy import load_file

from fever_pipeline import Claim, FeverError, Label, Pipeline, Sentence
from fever_pipeline.models.folder import MODELS
from fever_pipeline.models.spec import MINILM, MINILM_L2, EncoderSpec
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.training.ablation import chosen_variants
from fever_pipeline.training.cases import retrieved_case, varied, with_counterexamples
from fever_pipeline.training.datasets import Case
from fever_pipeline.training.loop import epoch_order, fit
from fever_pipeline.training.ranking_examples import Ranking
from fever_pipeline.training.recipes import SelectorRecipe
from fever_pipeline.training.sampling import balanced
from fever_pipeline.training.schedule import Schedule
from fever_pipeline.training.selector import PairwiseRanker, hinge
from fever_pipeline.training.tuning import keeping
from tests.support import DEMO_CLAIMS, fever, read_rows, refusal, start, wait_until
from tests.wikis import free_port

pytestmark = pytest.mark.slow

DATA = [DEMO_CLAIMS, "--dev", DEMO_CLAIMS, "--encoder", MINILM, "--device", "cpu"]
FROZEN = [
    "train",
    "verifier",
    *DATA,
    "--recipe=pairwise",
    "--members",
    1,
    "--learning-rate",
    0.003,
    "--batch-size",
    8,
    "--epochs",
    30,
    "--patience",
    30,
]
SELECTOR = [
    "train",
    "selector",
    *DATA,
    "--dev-limit",
    2,
    "--limit",
    9,
    "--teacher=bert",
    "--batch-size",
    3,
    "--epochs",
    2,
    "--patience",
    99,
]


def in_two_processes(*arguments):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    address = ["--master-addr=127.0.0.1", f"--master-port={free_port()}"]
    done = subprocess.run(
        [*launcher, *address, "-m", "tests.training.rank", *map(str, arguments)],
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def weights(folder):
    return load_file(folder / "model.safetensors")


@pytest.mark.parametrize(
    ("command", "how"),
    [(FROZEN, signal.SIGINT), (SELECTOR, signal.SIGKILL)],
    ids=["verifier", "selector"],
)
def test_a_killed_run_resumes_to_the_same_model(command, how, tmp_path, demo_rows):
    whole, resumed = tmp_path / "whole", tmp_path / "resumed"
    process = start(*command, "--out", resumed)
    wait_until((resumed / "curves.jsonl").exists, process)
    process.send_signal(how)
    process.communicate()
    assert not (resumed / "config.json").exists()
    assert "train:   0%" not in fever(*command, "--out", resumed).stderr
    assert "train:   0%" in fever(*command, "--out", whole).stderr
    for name in ("model.safetensors", "config.json", "curves.jsonl"):
        assert (resumed / name).read_bytes() == (whole / name).read_bytes()
    assert not (resumed / "checkpoint.safetensors").exists()

    results = Pipeline(runtime="torch", **{command[1]: whole}).run(
        row["claim"] for row in demo_rows[:6]
    )
    assert (
        sum(r.verdict.label == row["label"] for r, row in zip(results, demo_rows, strict=False))
        >= 5
    )


def test_a_selector_takes_on_its_teachers_scores():
    model = PairwiseRanker(EncoderSpec.pinned(MINILM_L2, claim_first=True), SelectorRecipe())
    batch = [Ranking("Ice floats.", "Ice is lighter than water.", ["Otters swim."], [5.0, 3.0])]
    optimizer = torch.optim.Adam([each for each in model.parameters() if each.requires_grad], 1e-3)
    for _ in range(80):
        optimizer.zero_grad()
        model(batch).backward()
        optimizer.step()
    assert model.scores(batch).tolist() == pytest.approx([5.0, 3.0], abs=0.5)


def test_two_processes_learn_what_one_does(tmp_path):
    command = [
        "train",
        "verifier",
        *DATA,
        "--recipe",
        "paper",
        "--frozen",
        "--batch-size",
        7,
        "--accumulation",
        2,
        "--epochs",
        2,
        "--width",
        16,
        "--learning-rate",
        0.001,
        "--precision=no",  # bf16 rounds differently in batches of other sizes.
    ]
    fever(*command, "--out", tmp_path / "one")
    in_two_processes(*command, "--out", tmp_path / "two")
    one, two = (read_rows(tmp_path / name / "curves.jsonl") for name in ("one", "two"))
    assert [row["loss"] for row in two] == pytest.approx([row["loss"] for row in one], rel=1e-3)
    np.testing.assert_allclose(
        *(weights(tmp_path / n)["head.members.0.fusion.weight"] for n in ("one", "two")), atol=1e-3
    )


def test_two_processes_train_a_selector(tmp_path):
    assert in_two_processes(*SELECTOR, "--out", tmp_path).count("Gold ranked first") == 1
    assert weights(tmp_path)


def test_two_processes_run_an_ablation():
    study = ["--report", DEMO_CLAIMS, "--variant", "max aggregator", "--seeds", 1, "--json"]
    printed = in_two_processes("train", "ablation", *DATA, "--frozen", "--epochs", 1, *study)
    assert [row["variant"] for row in json.loads(printed)] == ["HGRGA", "max aggregator"]


@pytest.mark.parametrize(
    ("flags", "changed"),
    [
        (["--recipe", "paper"], "encoder.embeddings.word_embeddings.weight"),
        (
            ["--fine-tune", "--top-layers", 1, "--precision", "bf16"],
            "adapter.encoder.layer.5.output.dense.up",
        ),
    ],
    ids=["paper", "adapters"],
)
def test_fine_tuning_changes_the_encoder_and_loads(flags, changed, tmp_path):
    fever(
        "train",
        "verifier",
        *DATA,
        *flags,
        "--limit",
        3,
        "--dev-limit",
        3,
        "--epochs",
        2,
        "--accumulation",
        1,
        "--out",
        tmp_path,
    )
    assert weights(tmp_path)[changed].any()
    assert not any("adapter.encoder.layer.4" in name for name in weights(tmp_path))
    verdicts = [
        Pipeline(verifier=tmp_path, runtime=runtime).verify(
            [Claim(1, "Mars is red.")], [["Mars looks red."]]
        )[0]
        for runtime in ("torch", "onnx")
    ]
    assert verdicts[0].probabilities == pytest.approx(verdicts[1].probabilities, abs=1e-3)
    assert "already holds a finished model" in refusal(*FROZEN, "--out", tmp_path)


def test_ablation_has_every_variant():
    done = fever(
        "train",
        "ablation",
        *DATA,
        "--frozen",
        "--report",
        DEMO_CLAIMS,
        "--seeds",
        2,
        "--epochs",
        1,
        "--members",
        1,
        "--json",
    )
    rows = {row["variant"]: row for row in json.loads(done.stdout)}
    assert {
        "without H_ce",
        "homogeneous graph",
        "max aggregator",
        "L = 3",
        "plain classifier, no graph",
    } < set(rows)
    assert rows["HGRGA"]["against_hgrga"] == [0, 0, 0]
    assert all(
        low <= mean <= high for mean, low, high in (row["label_accuracy"] for row in rows.values())
    )


def test_a_share_of_the_change_is_kept():
    model = torch.nn.ModuleDict({name: torch.nn.Linear(1, 1) for name in ("lora_A", "lora_B")})
    model = torch.nn.ModuleDict({"layer": model})
    before = [weight.item() for weight in model.parameters()]
    with keeping(0.25, model):
        for weight in model.parameters():
            weight.data += 4
    moved = [w.item() - start for w, start in zip(model.parameters(), before, strict=True)]
    assert moved == pytest.approx([4, 4, 1, 1])


def test_an_ablation_can_be_of_some_variants():
    names = [each.name for each in chosen_variants(["mean aggregator"], [])]
    assert names == ["HGRGA", "mean aggregator"]
    with pytest.raises(FeverError, match="homogeneous graph"):
        chosen_variants(["homogenous"], [])


class Drifting(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.value = torch.nn.Parameter(torch.zeros(()))

    def forward(self, batch):
        return -self.value


def test_early_stopping_keeps_the_best_and_a_foreign_checkpoint_is_refused(tmp_path):
    model, accuracies = Drifting(), iter([0.5, 0.9, 0.8, 0.7, 1.0])
    schedule = Schedule(1.0, batch_size=1, epochs=9, patience=2, decay=False)
    history = fit(
        model, [0], lambda: next(accuracies), schedule, Accelerator(cpu=True), tmp_path, "a"
    )
    assert (history.step, model.value.item()) == (4, pytest.approx(2))
    with pytest.raises(FeverError, match="other data or settings"):
        fit(Drifting(), [0], lambda: 0, schedule, Accelerator(cpu=True), tmp_path, "b")


def test_a_checkpoint_never_resumes_in_another_order_of_rows(tmp_path):
    def train(lengths):
        schedule = Schedule(1.0, batch_size=4, epochs=1, patience=1)
        fit(
            Drifting(),
            range(16),
            lambda: 0,
            schedule,
            Accelerator(cpu=True),
            tmp_path,
            "a",
            lengths,
        )

    train(list(range(1, 17)))
    with pytest.raises(FeverError, match="other data or settings"):
        train(list(range(16, 0, -1)))


def test_hinge():
    assert hinge(torch.tensor([3.0, 1.0, 0.0]), torch.tensor([1.0, 0.5, 1.0])).tolist() == [
        0,
        0.5,
        2,
    ]


def test_draws_are_balanced_and_extend_each_other():
    claims = [Gold(Claim(n, ""), list(Label)[min(n % 10, 2)]) for n in range(100)]
    assert [gold.label for gold in balanced(claims, 9, 0)] == list(Label) * 3
    assert balanced(claims, 12, 0)[:9] == balanced(claims, 9, 0)


def found_for(page, label=Label.SUPPORTS, gold_line=0):
    gold = Gold(Claim(page, page), label, (frozenset([(page, gold_line)]),))
    found = [Sentence(page, n, f"{page} {n}.", title=page) for n in range(5)]
    return retrieved_case(gold, found, [Sentence(page, gold_line, "Gold.")])


def test_counterexamples_hold_no_gold():
    added = with_counterexamples([found_for("A"), found_for("B")], 1.0, 0)[2:]
    assert [case.claim.id + case.evidence[0].page for case in added] == ["AB", "AA", "BA", "BB"]
    assert all(case.labels == (Label.NOT_ENOUGH_INFO,) for case in added)
    assert all((s.page, s.line) != (case.claim.id, 0) for case in added for s in case.evidence)


def test_a_missed_gold_sentence_is_put_in_and_never_varied_away():
    case = found_for("A", gold_line=9)
    assert ([s.line for s in case.evidence], case.deciding[0]) == ([9, 0, 1, 2, 3], True)
    variants = [varied(found_for("A", gold_line=4), seed) for seed in range(40)]
    assert all(variant.evidence[-1].line == 4 for variant in variants)
    assert {len(variant.evidence) for variant in variants} == {1, 2, 3, 4, 5}
    assert {variant.evidence[0].title for variant in variants} == {"A", ""}


def given(claim, label, *sentences):
    evidence = tuple(
        Sentence("", n, text, title=title) for n, (title, text) in enumerate(sentences)
    )
    return Case(Claim(0, claim), (label,), evidence, tuple(not n for n in range(len(evidence))))


def test_given_evidence_is_drawn_with_a_fifth_unsettled():
    cases = [given(str(n), list(Label)[n % 3], ("", "A.")) for n in range(60)]
    labels = [case.labels[0] for case in balanced(cases, 20, 0)]
    assert [labels.count(label) for label in Label] == [8, 8, 4]


@pytest.mark.parametrize(
    ("title", "text", "titles"),
    [
        ("Tern", "It dives.", {"Tern", ""}),
        ("Tern", "Gulls dive.", {"Tern"}),
        ("Arctic tern", "It dives.", {"Arctic tern"}),
    ],
)
def test_a_lone_pronoun_may_lose_its_title_if_it_is_the_claims_subject(title, text, titles):
    case = given("The tern dives.", Label.SUPPORTS, (title, text))
    assert {varied(case, seed).evidence[0].title for seed in range(40)} == titles


def test_only_sentences_that_share_no_word_are_varied_away():
    case = given("Terns dive.", Label.SUPPORTS, ("", "Yes."), ("", "Terns fly."), ("", "It rains."))
    assert {len(varied(case, seed).evidence) for seed in range(40)} == {2, 3}


@pytest.mark.parametrize(("batch_size", "run"), [(2, 4), (16, 4), (32, 8)])
def test_an_epoch_has_every_example_once_in_runs_of_like_length(batch_size, run):
    lengths, schedule = [n * 7 % 40 for n in range(40)], Schedule(0.1, batch_size, 2, 1)
    order = epoch_order(40, lengths, schedule, 0)
    assert sorted(order) == list(range(40))
    assert order != epoch_order(40, lengths, schedule, 1)
    assert all(len({lengths[i] // run for i in order[n : n + run]}) == 1 for n in range(0, 40, run))


def test_a_model_loads_from_the_hubs_cache_by_name(tmp_path, monkeypatch):
    repository = tmp_path / "models--someone--ranker"
    shutil.copytree(MODELS / "selector", repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    assert (
        Pipeline(selector="someone/ranker")._chain._selector.fingerprint
        == Pipeline(selector=MODELS / "selector")._chain._selector.fingerprint
    )

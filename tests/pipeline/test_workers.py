"""`--workers` on one machine."""

import pytest

from tests.support import CHEAP, DEMO_CLAIMS, claim_row, fever, numbered_claims, read_rows, refusal

pytestmark = pytest.mark.slow


def test_workers_give_the_same_rows_with_the_real_models(tmp_path, demo_results):
    fever("run", DEMO_CLAIMS, "--workers", 2, "--no-cache", "--out", tmp_path / "out.jsonl")
    assert read_rows(tmp_path / "out.jsonl") == list(map(claim_row, demo_results))


def test_each_stage_alone_runs_in_workers(tmp_path):
    claims = numbered_claims(tmp_path / "claims.jsonl", 70)
    fever("run", claims, *CHEAP, "--no-cache", "--out", tmp_path / "whole.jsonl")
    for stage in ("retrieve", "select", "verify"):
        source, claims = claims, tmp_path / f"{stage}.jsonl"
        fever(stage, source, *CHEAP, "--workers", 2, "--out", claims)
    assert read_rows(claims) == read_rows(tmp_path / "whole.jsonl")


def test_work_is_shared_and_rows_keep_their_order(tmp_path, monkeypatch):
    monkeypatch.setenv("DOUBLE_LOG", str(log := tmp_path / "log"))
    claims = numbered_claims(tmp_path / "claims.jsonl", 300)
    fever("run", claims, *CHEAP, "--workers", 2, "--out", tmp_path / "out.jsonl")
    assert [row["id"] for row in read_rows(tmp_path / "out.jsonl")] == list(range(300))
    assert len({line.split()[0] for line in log.read_text().splitlines()}) == 2


def test_a_dead_worker_is_an_error_and_the_same_command_carries_on(tmp_path, monkeypatch):
    (fuse := tmp_path / "fuse").touch()
    monkeypatch.setenv("DOUBLE_FUSE", str(fuse))
    claims, out = numbered_claims(tmp_path / "claims.jsonl", 100), tmp_path / "out.jsonl"
    command = ["run", claims, *CHEAP, "--workers", 2, "--out", out]
    assert "fewer --workers" in refusal(*command)
    assert not out.exists()
    fever(*command)
    assert len(read_rows(out)) == 100


def test_workers_are_refused_for_a_wiki(stub_server):
    assert "rate limit" in refusal("run", DEMO_CLAIMS, "--workers", 2, "--wiki", stub_server.url)

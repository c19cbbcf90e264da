"""A real local Ray cluster."""

import os

import pytest

from tests.support import CHEAP, DEMO_CLAIMS, claim_row, fever, numbered_claims, read_rows, refusal

pytestmark = pytest.mark.slow


def test_ray_equals_the_local_engine(demo_results, tmp_path):
    fever("run", DEMO_CLAIMS, "--engine", "ray", "--no-cache", "--out", tmp_path / "out.jsonl")
    assert read_rows(tmp_path / "out.jsonl") == [claim_row(result) for result in demo_results]


def test_a_killed_worker_loses_and_doubles_nothing(tmp_path):
    claims, fuse = numbered_claims(tmp_path / "claims.jsonl", 150), tmp_path / "fuse"
    fuse.touch()
    environment = os.environ | {"DOUBLE_FUSE": str(fuse), "DOUBLE_DELAY": "0.01"}
    spread = fever("run", claims, *CHEAP, "--no-cache", "--engine", "ray", env=environment)
    assert not fuse.exists()
    assert spread.stdout == fever("run", claims, *CHEAP, "--no-cache").stdout


def test_a_live_wiki_is_not_spread(stub_server):
    assert "rate limit" in refusal("run", DEMO_CLAIMS, "--engine", "ray", "--wiki", stub_server.url)

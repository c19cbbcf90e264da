import os
import resource
import shutil
import sqlite3
from contextlib import closing

import pytest

from fever_pipeline import Claim, FeverError, Pipeline
from fever_pipeline.models.folder import MODELS
from tests.doubles import Stages
from tests.support import CHEAP, FIXTURES, fever, numbered_claims, read_rows, start


def pipeline_of(stages):
    return Pipeline(retriever=stages, selector=stages, verifier=stages)


def test_keys_are_the_text_and_the_fingerprint_never_the_id():
    stages = Stages()
    list(pipeline_of(stages).run([Claim(1, "Zo\u00eb\u2019s here.")]))
    assert len(stages.calls) == 3
    list(pipeline_of(stages).run([Claim(2, " Zoe\u0308's  here.")]))
    assert len(stages.calls) == 3
    assert next(pipeline_of(stages).run([Claim(1, "Zoe is not here.")])).verdict.label == "REFUTES"
    changed = Stages("another model")
    pipeline_of(changed).check("Zoe is not here.")
    assert len(changed.calls) == 3


def test_a_stages_input_is_part_of_its_key():
    stages, claim = Stages(), [Claim(1, "A claim.")]
    pipeline = pipeline_of(stages)
    assert [pipeline.select(claim, [[page]])[0][0].page for page in "AB"] == ["A", "B"]
    assert [pipeline.verify(claim, [given])[0].label for given in (["Yes."], [])] == [
        "SUPPORTS",
        "NOT ENOUGH INFO",
    ]


def test_fingerprints_follow_weights_settings_and_runtime(tmp_path):
    model = shutil.copytree(MODELS / "verifier-default", tmp_path / "model")
    seen = [Pipeline(verifier=model)._chain.looks.first.fingerprint]
    for same in ("default", "hgrga"):
        assert seen == [Pipeline(verifier=same)._chain.looks.first.fingerprint]
    pairwise = shutil.copytree(FIXTURES / "format-1/verifier", tmp_path / "pairwise")
    seen.append(Pipeline(verifier=pairwise)._chain.looks.first.fingerprint)
    for folder, file in [(model, "model.safetensors"), (pairwise, "ranker/model.safetensors")]:
        (folder / file).write_bytes((folder / file).read_bytes()[:-2] + b"\1\2")
        seen.append(Pipeline(verifier=folder)._chain.looks.first.fingerprint)
    (model / "config.json").write_text(
        (model / "config.json").read_text().replace('"routing_rounds": 3', '"routing_rounds": 2')
    )
    seen.append(Pipeline(verifier=model)._chain.looks.first.fingerprint)
    seen += [
        Pipeline(**each)._chain.looks.first.fingerprint
        for each in ({"preset": "fast"}, {"runtime": "torch"})
    ]
    settings = [{}, {"preset": "fast"}, {"runtime": "onnx"}, {"selector": "untrained"}]
    seen += [Pipeline(**each)._chain._selector.fingerprint for each in settings]
    assert len(set(seen)) == len(seen)


def test_a_failure_is_not_cached(monkeypatch):
    stages = Stages()
    with monkeypatch.context() as patch:
        patch.setattr(stages, "retrieve", lambda claims: [])
        with pytest.raises(FeverError, match="0 results for 1 claims"):
            pipeline_of(stages).check("Mars is red.")
    assert pipeline_of(stages).check("Mars is red.").pages == ("Mars",)


def test_info_and_clear(tmp_path):
    fever("run", numbered_claims(tmp_path / "claims.jsonl", 7), *CHEAP)
    assert fever("cache", "info").stdout.split()[3:] == [
        "retrieve",
        "7",
        "select",
        "7",
        "verify",
        "7",
    ]
    fever("cache", "clear")
    assert fever("cache", "info").stdout.split()[4] == "0"


def test_three_runs_share_one_new_cache(tmp_path):
    claims = numbered_claims(tmp_path / "claims.jsonl", 600)
    runs = [start("run", claims, *CHEAP, "--out", tmp_path / f"{n}.jsonl") for n in range(3)]
    assert all("cannot be used" not in run.communicate()[1] and run.returncode == 0 for run in runs)
    assert (
        read_rows(tmp_path / "0.jsonl")
        == read_rows(tmp_path / "1.jsonl")
        == read_rows(tmp_path / "2.jsonl")
    )


@pytest.mark.parametrize(
    "fault", ["locked", "corrupt", "half corrupt", "read-only", "newer", "full"]
)
def test_a_broken_cache_costs_one_line_and_no_results(fault, home, tmp_path):
    claims, cache, options = (
        numbered_claims(tmp_path / "claims.jsonl", 300),
        home / "cache.sqlite",
        {},
    )
    expected = fever("run", claims, *CHEAP, "--no-cache").stdout
    fever("run", numbered_claims(tmp_path / "some.jsonl", 100), *CHEAP)
    with closing(sqlite3.connect(cache)) as db:
        if fault == "locked":
            db.execute("BEGIN EXCLUSIVE")
        elif fault == "corrupt":
            cache.write_bytes(b"not a database" * 500)
        elif fault == "half corrupt":
            cache.write_bytes(cache.read_bytes()[:8192].ljust(cache.stat().st_size, b"\xff"))
        elif fault == "read-only":
            # Root ignores permissions; a write version from the future is read-only for anyone.
            content = cache.read_bytes()
            cache.write_bytes(content[:18] + b"\3" + content[19:])
        elif fault == "newer":
            db.execute("PRAGMA user_version=2")
        else:
            options["preexec_fn"] = lambda: resource.setrlimit(
                resource.RLIMIT_FSIZE, (40_000, 40_000)
            )
        done = fever("run", claims, *CHEAP, env=os.environ, **options)
    assert done.stdout == expected
    assert done.stderr.count("cannot be used") == 1

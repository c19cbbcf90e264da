"""What a release stored must open for ever. Never regenerate `fixtures/format-*`."""

import json
import shutil

import pytest

from fever_pipeline import Claim, FeverError, Pipeline
from fever_pipeline.models.folder import MODELS
from fever_pipeline.models.spec import DEBERTA, MINILM, PINNED_REVISIONS, EncoderSpec
from tests.doubles import Stages
from tests.support import FIXTURES, fever, read_rows

pytestmark = pytest.mark.slow

CLAIM = Claim(1, "Mars has two moons.")
EVIDENCE = [["Mars: It has two small moons, Phobos and Deimos."]]


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(FIXTURES / "format-1", tmp_path / "format-1")


def change(path, **fields):
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def deciding(row):
    return [each["deciding"] for each in row["sentences"] if "deciding" in each]


def test_index_and_selector(stored, caplog):
    caplog.set_level("INFO")
    pipeline = Pipeline(stored / "index", selector=stored / "verifier/ranker")
    pages = pipeline.retrieve([CLAIM, Claim(2, "garcia marquez wrote novels")])
    assert [each[0] for each in pages] == ["Mars", "Gabriel_Garci\u0301a_Ma\u0301rquez"]
    assert caplog.text.count("Indexing again reads documents better") == 1
    best = pipeline.select([CLAIM], pages[:1])[0][0]
    assert (best.page, best.line, best.text) == (
        "Mars",
        2,
        "It has two small moons, Phobos and Deimos.",
    )


def test_an_index_that_cannot_be_written_to_opens(stored, monkeypatch):
    for lock in stored.glob("index/*/search/.*.lock"):
        lock.unlink()
    # Root may write anywhere, so permissions cannot set this up.
    monkeypatch.setattr("os.access", lambda *_: False)
    assert Pipeline(stored / "index", cache=False).retrieve([CLAIM])[0][0] == "Mars"
    assert not list(stored.glob("index/*/search/.*.lock"))


def test_an_index_of_format_2(tmp_path):
    index = shutil.copytree(FIXTURES / "format-2/index", tmp_path / "index")
    pipeline, claim = Pipeline(index), "The Team plan has 200 GB."
    best = pipeline.select(claim, pipeline.retrieve(claim))[0][0]
    assert (best.titled_text, best.quote, best.source_line) == (
        "Plans: Plan: Team; Storage: 200 GB",
        "Team | 200 GB",
        8,
    )


@pytest.mark.parametrize("version", [1, 2, 3])
def test_verifier_and_stage_file(version):
    stored = FIXTURES / f"format-{version}"
    (expected,) = read_rows(stored / "verified.jsonl")
    done = fever(
        "verify",
        stored / "verified.jsonl",
        "--verifier",
        stored / "verifier",
        "--runtime",
        "torch",
        "--device",
        "cpu",
    )
    row = json.loads(done.stdout)
    assert row["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-3)
    assert deciding(row) == pytest.approx(deciding(expected), abs=1e-3)


def test_cache(stored, home):
    shutil.copy(stored / "cache.sqlite", home)
    stages = Stages()
    result = Pipeline(retriever=stages, selector=stages, verifier=stages).check(CLAIM.text)
    assert (result.evidence[0].text, result.verdict.confidence, stages.calls) == (
        "About Mars.",
        0.8,
        [],
    )


def test_newer_formats_are_refused_by_name(stored):
    change(stored / "index/index.json", format=9)
    change(stored / "verifier/config.json", format=9)
    with pytest.raises(FeverError, match=r"format-1/index has format 9.*Upgrade"):
        Pipeline(stored / "index").retrieve([CLAIM])
    with pytest.raises(FeverError, match=r"format-1/verifier has format 9.*Upgrade"):
        Pipeline(verifier=stored / "verifier").verify([CLAIM], EVIDENCE)


def test_a_head_for_another_encoder_is_refused(stored):
    change(
        stored / "verifier/config.json",
        encoder={"name": DEBERTA, "revision": PINNED_REVISIONS[DEBERTA]},
    )
    with pytest.raises(FeverError, match=f"does not fit its encoder {DEBERTA}"):
        Pipeline(verifier=stored / "verifier").verify([CLAIM], EVIDENCE)


def test_untrained_weights_give_no_verdict(stored):
    shutil.copy(MODELS / "selector/model.safetensors", stored / "verifier")
    with pytest.raises(FeverError, match="does not fit"):
        Pipeline(verifier=stored / "verifier", runtime="torch").verify([CLAIM], EVIDENCE)
    with pytest.raises(FeverError, match="Choose a classifier with two or three"):
        Pipeline(verifier=EncoderSpec.pinned(MINILM).folder()).verify([CLAIM], EVIDENCE)
    with pytest.raises(FeverError, match="is a selector, not a verifier"):
        Pipeline(verifier=MODELS / "selector").verify([CLAIM], EVIDENCE)


@pytest.mark.parametrize("threat", ["pickle", "remote code"])
def test_an_encoder_runs_no_code(threat, stored, tmp_path):
    encoder = shutil.copytree(EncoderSpec.pinned(MINILM).folder(), tmp_path / "encoder")
    if threat == "pickle":
        (encoder / "model.safetensors").rename(encoder / "pytorch_model.bin")
    else:
        (encoder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
        change(
            encoder / "config.json",
            model_type="custom",
            auto_map={"AutoConfig": "custom.C", "AutoModel": "custom.M"},
        )
    change(stored / "verifier/config.json", encoder={"name": str(encoder)})
    with pytest.raises(FeverError, match=threat):
        Pipeline(verifier=stored / "verifier").verify([CLAIM], EVIDENCE)
    assert not (tmp_path / "ran").exists()


def test_shipped_weights_stay_small():
    assert sum(path.stat().st_size for path in MODELS.rglob("*")) < 40e6

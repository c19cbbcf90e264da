"""Models whose files are sharded, half fetched or damaged."""

import json
import shutil

import numpy as np
import pytest
from transformers import AutoModelForSequenceClassification

from fever_pipeline import Pipeline
from fever_pipeline.models.folder import ModelFolder
from fever_pipeline.models.rank_layer import pretrained_rank_layer
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import MINILM, EncoderSpec
from tests.support import FIXTURES, fever

pytestmark = pytest.mark.slow

PAIR = [("Mars is red.", "Mars looks red.")]


def test_an_encoder_saved_in_shards(tmp_path):
    whole = EncoderSpec.pinned(MINILM)
    model = AutoModelForSequenceClassification.from_pretrained(whole.folder())
    model.save_pretrained(tmp_path, max_shard_size="50MB")
    shutil.copy(whole.folder() / "tokenizer.json", tmp_path)
    assert len(list(tmp_path.glob("*.safetensors"))) > 1
    sharded, runtime = EncoderSpec.pinned(str(tmp_path)), Runtime("cpu", "torch")
    np.testing.assert_allclose(
        *(runtime.load(s, {}).encode(PAIR) for s in (whole, sharded)), atol=1e-5
    )
    assert len(pretrained_rank_layer(sharded)) == 4


def test_the_rest_of_a_half_fetched_model_is_fetched(tmp_path, monkeypatch):
    snapshot = tmp_path / "models--someone--verifier/snapshots" / ("a" * 40)
    whole = FIXTURES / "format-1/verifier"
    shutil.copytree(whole, snapshot, ignore=shutil.ignore_patterns("ranker"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(
        "huggingface_hub.snapshot_download",
        lambda *_, **__: shutil.copytree(whole, snapshot, dirs_exist_ok=True),
    )
    model = ModelFolder.open(f"someone/verifier@{'a' * 40}", "verifier")
    assert json.loads((model.path / "ranker/config.json").read_text())["kind"] == "selector"


@pytest.mark.parametrize("damage", ["missing", "cut"])
def test_a_damaged_export_is_made_again(damage, home, exported_models):
    expected = Pipeline(cache=False).select("Mars has moons.", "Mars")[0][0]
    (home / "onnx").unlink()
    row = json.dumps({"claim": "Mars has moons.", "predicted_pages": ["Mars"]})
    for export in exported_models.glob("*/weights.bin"):
        copy = home / "onnx" / export.parent.name
        shutil.copytree(export.parent, copy, ignore=shutil.ignore_patterns("*.bin"))
        if damage == "cut":
            with export.open("rb") as weights:
                (copy / "weights.bin").write_bytes(weights.read(1 << 20))
    done = fever("select", "-", "--no-cache", input=row)
    assert "Preparing" in done.stderr
    assert json.loads(done.stdout)["sentences"][0]["score"] == expected.score

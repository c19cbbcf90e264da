"""The ONNX graphs against transformers' own forward pass."""

import numpy as np
import pytest
import torch
from transformers import AutoConfig, AutoModel

from fever_pipeline import FeverError
from fever_pipeline.models.onnx.encoder import OnnxEncoder
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import DEBERTA, DEBERTA_XSMALL, MINILM, EncoderSpec, NodeTokens
from fever_pipeline.models.torch_encoder import TorchEncoder
from fever_pipeline.pipeline.stage_builder import selector_model
from fever_pipeline.training.tuning import make_trainable

pytestmark = pytest.mark.slow

PAIRS = [
    ("Mars has two moons.", "Mars: It has two small moons, Phobos and Deimos."),
    ("Ice sinks.", "Water: Ice is less dense than liquid water, and so it floats. " * 15),
    ("A claim alone.", ""),
]


def relative_error(actual, expected):
    return (np.linalg.norm(actual - expected, axis=1) / np.linalg.norm(expected, axis=1)).max()


@pytest.mark.parametrize(
    ("kind", "tokenizer"), [("deberta-v2", DEBERTA), ("bert", MINILM), ("roberta", MINILM)]
)
def test_float_graph_equals_torch(kind, tokenizer, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "weights.bin").write_text("A file of the user's.")
    published = EncoderSpec.pinned(tokenizer).folder()
    size = {
        "hidden_size": 32,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "intermediate_size": 48,
        "initializer_range": 0.3,
    }
    if kind == "roberta":
        config = AutoConfig.for_model(kind, type_vocab_size=1, max_position_embeddings=514, **size)
    else:
        config = AutoConfig.from_pretrained(published, **size)
    AutoModel.from_config(config, dtype=torch.float32).save_pretrained(tmp_path)
    (tmp_path / "tokenizer.json").symlink_to(published / "tokenizer.json")
    spec = EncoderSpec.pinned(str(tmp_path))
    exported = Runtime("cpu", "onnx").load(spec, {})
    assert isinstance(exported, OnnxEncoder)
    assert relative_error(exported.encode(PAIRS), TorchEncoder(spec, {}).encode(PAIRS)) < 1e-4
    nodes = [
        NodeTokens((3, 7, 8, 9, 2), (0,) * 5, (0, 1, 1, 2, 0)),
        NodeTokens((3, 5, 2), (0,) * 3, (0, 1, 0)),
    ]
    by_graph = Runtime("cpu", "onnx").load(spec, {}, all_tokens=True).encode_nodes(nodes)
    assert [len(rows) for rows in by_graph] == [3, 2]
    assert (
        relative_error(*map(np.concatenate, (by_graph, TorchEncoder(spec, {}).encode_nodes(nodes))))
        < 1e-4
    )


def test_int8_stays_near_torch_for_the_default_models():
    selector = selector_model("bert")
    for spec, changes, bound in [
        (selector.encoder, selector.encoder_changes(), 0.05),
        (EncoderSpec.pinned(DEBERTA), {}, 0.15),
    ]:
        expected = TorchEncoder(spec, changes).encode(PAIRS[:2])
        assert (
            relative_error(Runtime("cpu").load(spec, changes).encode(PAIRS[:2]), expected) < bound
        )


@pytest.mark.parametrize("name", [MINILM, DEBERTA])
def test_a_vector_is_the_same_before_and_after_the_weights_are_packed(name):
    vectors = Runtime("cpu").load(EncoderSpec.pinned(name), {}).encode(PAIRS[:1] * 60)
    assert (vectors == vectors[0]).all()


def test_deberta_made_trainable_gives_the_same_vectors():
    encoder = TorchEncoder(EncoderSpec.pinned(DEBERTA), {})
    expected = [encoder.encode([pair]) for pair in PAIRS]
    make_trainable(encoder, adapter_rank=4, top_layers=2)
    for pair, vector in zip(PAIRS, expected, strict=True):
        assert relative_error(encoder.encode([pair]), vector) < 1e-4


@pytest.mark.parametrize(
    "error", [torch.OutOfMemoryError(), RuntimeError("MPS backend out of memory")]
)
def test_batches_shrink_after_running_out_of_memory(monkeypatch, error):
    encoder = TorchEncoder(EncoderSpec.pinned(MINILM), {})
    pairs = PAIRS[:1] * 48
    expected, run = encoder.encode(pairs), encoder._states

    def with_room_for(limit):
        def limited(encodings):
            if len(encodings) > limit:
                raise error
            return run(encodings)

        monkeypatch.setattr(encoder, "_states", limited)

    with_room_for(30)
    assert relative_error(encoder.encode(pairs), expected) < 1e-4
    with_room_for(0)
    with pytest.raises(FeverError, match="--device cpu"):
        encoder.encode(pairs)


def test_packed_training_gives_transformers_own_states_and_gradients():
    encoder = TorchEncoder(EncoderSpec.pinned(DEBERTA_XSMALL), {})
    make_trainable(encoder, adapter_rank=4, top_layers=2)
    trained = [weight for weight in encoder.parameters() if weight.requires_grad]
    torch.manual_seed(0)
    for weight in trained:
        weight.data.normal_(std=0.02)
    sequences = [
        NodeTokens(tuple(range(5, 5 + n)), (0,) * n, (0, *[1] * (n - 1)), True) for n in (9, 150)
    ]
    found = []
    for encoder.packs_sequences in (True, False):
        rows = torch.cat(encoder.nodes(sequences))
        found.append([rows, *torch.autograd.grad(rows[:, :7].square().mean(), trained)])
    for ours, theirs in zip(*found, strict=True):
        torch.testing.assert_close(ours, theirs, atol=2e-4, rtol=1e-3)

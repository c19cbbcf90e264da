"""The layer that turns a pair's [CLS] into a score: tanh(dense), then one output."""

from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.spec import EncoderSpec

# MS MARCO scores span about 20; ours are measured in hinge margins of 1.
PRETRAINED_SCORE_SCALE = 0.3
_CHECKPOINT_NAMES = {
    "dense.weight": "bert.pooler.dense.weight",
    "dense.bias": "bert.pooler.dense.bias",
    "output.weight": "classifier.weight",
    "output.bias": "classifier.bias",
}


def pretrained_rank_layer(spec: EncoderSpec) -> Tensors:
    """The layer that a BERT cross-encoder was published with; empty for other encoders."""
    found = spec.published(_CHECKPOINT_NAMES.values())
    if len(found) < len(_CHECKPOINT_NAMES) or len(found["classifier.bias"]) != 1:
        return {}
    return {ours: found[theirs] for ours, theirs in _CHECKPOINT_NAMES.items()}

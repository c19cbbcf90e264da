"""The classifier that a DeBERTa was published with for natural language inference."""

import json

from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.spec import EncoderSpec

# In the order of our labels.
_NLI_LABELS = ("entailment", "contradiction", "neutral")
_CHECKPOINT_NAMES = (
    "pooler.dense.weight",
    "pooler.dense.bias",
    "classifier.weight",
    "classifier.bias",
)


def own_classifier(spec: EncoderSpec) -> Tensors:
    """Its `pooler` and `classifier` layers, with rows in our labels' order; or else nothing."""
    config = json.loads((spec.folder() / "config.json").read_bytes())
    rows = {name.lower(): int(row) for row, name in config.get("id2label", {}).items()}
    if config.get("model_type") != "deberta-v2" or set(rows) != set(_NLI_LABELS):
        return {}
    order = [rows[name] for name in _NLI_LABELS]
    found = spec.published(_CHECKPOINT_NAMES)
    return {
        name.replace(".dense", ""): value[order] if name.startswith("classifier") else value
        for name, value in found.items()
    }

"""The classifier that a DeBERTa was published with for natural language inference."""

import json

from fever_pipeline.models.folder import WEIGHTS, Tensors
from fever_pipeline.models.spec import EncoderSpec

# In the order of our labels.
_NLI_LABELS = ("entailment", "contradiction", "neutral")


def own_classifier(spec: EncoderSpec) -> Tensors:
    """Its `pooler` and `classifier` layers, with rows in our labels' order; or else nothing."""
    from safetensors import safe_open

    config = json.loads((spec.folder() / "config.json").read_bytes())
    rows = {name.lower(): int(row) for row, name in config.get("id2label", {}).items()}
    if config.get("model_type") != "deberta-v2" or set(rows) != set(_NLI_LABELS):
        return {}
    order = [rows[name] for name in _NLI_LABELS]
    layers = {}
    with safe_open(spec.folder() / WEIGHTS, "np") as weights:
        for part in ("weight", "bias"):
            layers[f"pooler.{part}"] = weights.get_tensor(f"pooler.dense.{part}")
            layers[f"classifier.{part}"] = weights.get_tensor(f"classifier.{part}")[order]
    return layers

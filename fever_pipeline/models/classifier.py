"""A sequence classifier as someone else published it."""

import json
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.array_layers import gelu, linear
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import EncoderSpec, Pair

if TYPE_CHECKING:
    from fever_pipeline.models.torch_classifier import TorchClassifier


class _Head(NamedTuple):
    """Two dense layers over [CLS], by their names in the checkpoint."""

    hidden: str
    output: str
    is_gelu: bool = False

    @property
    def tensors(self) -> list[str]:
        return [f"{layer}.{part}" for layer in self[:2] for part in ("weight", "bias")]


_HEADS = {
    "bert": _Head("bert.pooler.dense", "classifier"),
    "roberta": _Head("classifier.dense", "classifier.out_proj"),
    "deberta-v2": _Head("pooler.dense", "classifier", is_gelu=True),
}


class Classifier:
    """With one of the usual heads its encoder runs as ours do, and otherwise all of it on torch."""

    def __init__(self, spec: EncoderSpec, runtime: Runtime) -> None:
        self._spec = spec
        self._runtime = runtime
        config = json.loads((spec.folder() / "config.json").read_bytes())
        if not any(
            a.endswith("ForSequenceClassification") for a in config.get("architectures", ())
        ):
            raise FeverError(
                f"{spec.name} is not a sequence classifier. Choose one that was trained for "
                "entailment, or train a verifier on it with --encoder."
            )
        # transformers leaves the names out of a config that has its two defaults.
        names = config.get("id2label") or {"0": "LABEL_0", "1": "LABEL_1"}
        self.labels: list[str] = [names[number] for number in sorted(names, key=int)]
        is_usual = config.get("pooler_hidden_act", "gelu") == "gelu"
        self._head = _HEADS.get(config.get("model_type")) if is_usual else None

    def probabilities(self, pairs: Sequence[Pair]) -> list[list[float]]:
        rows = []
        for logits in self._logits(pairs) if pairs else ():
            odds = np.exp(logits - logits.max())
            rows.append((odds / odds.sum()).tolist())
        return rows

    def _logits(self, pairs: Sequence[Pair]) -> Sequence[NDArray[Any]]:
        if self._head is None:
            return self._on_torch.logits(pairs)
        hidden, shift, output, bias = self._layers
        activation = gelu if self._head.is_gelu else np.tanh
        pooled = activation(linear(self._encoder.encode(pairs), hidden, shift))
        return list(linear(pooled, output, bias))

    @cached_property
    def _layers(self) -> list[NDArray[Any]]:
        assert self._head
        found = self._spec.published(self._head.tensors)
        if missing := [name for name in self._head.tensors if name not in found]:
            raise FeverError(f"{self._spec.name} has no {missing[0]}. Save the whole classifier.")
        return [found[name] for name in self._head.tensors]

    @cached_property
    def _encoder(self) -> Encoder:
        return self._runtime.load(self._spec, {})

    @cached_property
    def _on_torch(self) -> "TorchClassifier":
        from fever_pipeline.models.torch_classifier import TorchClassifier

        return TorchClassifier(self._spec, self._runtime.torch_device())

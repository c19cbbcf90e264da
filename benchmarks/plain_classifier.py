"""The floor for accuracy: the default encoder's own classifier, on the sentences joined."""

from collections.abc import Sequence

import numpy as np
import torch

from fever_pipeline import Claim, Sentence, Verdict
from fever_pipeline.core.records import LABELS
from fever_pipeline.models.own_classifier import own_classifier
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import DEBERTA, EncoderSpec


class PlainClassifier:
    """It runs on the int8 runtime, as the presets do."""

    fingerprint = "plain-classifier-1"

    def load(self) -> None:
        spec = EncoderSpec.pinned(DEBERTA, evidence_tokens=512)
        self._encoder = Runtime().load(spec, {})
        self._layers = {
            k: torch.from_numpy(v.astype(np.float32)) for k, v in own_classifier(spec).items()
        }

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        joined = [" ".join(sentence.titled_text for sentence in given) for given in evidence]
        pairs = [(claim.text, text) for claim, text in zip(claims, joined, strict=True)]
        states, layers = torch.from_numpy(self._encoder.encode(pairs)), self._layers
        pooled = torch.nn.functional.gelu(
            states @ layers["pooler.weight"].T + layers["pooler.bias"]
        )
        rows = (
            (pooled @ layers["classifier.weight"].T + layers["classifier.bias"])
            .softmax(-1)
            .tolist()
        )
        return [
            Verdict(LABELS[row.index(max(row))], dict(zip(LABELS, row, strict=True)))
            for row in rows
        ]

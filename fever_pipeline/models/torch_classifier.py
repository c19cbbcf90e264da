"""Any of transformers' own sequence classifiers, a pair at a time."""

from collections.abc import Sequence
from typing import Any

import torch
from numpy.typing import NDArray

from fever_pipeline.models.devices import in_turn, room_for
from fever_pipeline.models.spec import EncoderSpec, Pair
from fever_pipeline.models.tokens import PairTokenizer
from fever_pipeline.models.torch_encoder import pretrained


class TorchClassifier:
    def __init__(self, spec: EncoderSpec, device: str) -> None:
        model = pretrained(spec, "AutoModelForSequenceClassification").eval()
        with in_turn(device), room_for(spec.name):
            self._model = model.to(device)
        self._tokenize = PairTokenizer(spec)

    def logits(self, pairs: Sequence[Pair]) -> list[NDArray[Any]]:
        device, rows = self._model.device, []
        for tokens in self._tokenize(pairs):
            inputs = {"input_ids": tokens.ids}
            if getattr(self._model.config, "type_vocab_size", 0) > 1:
                inputs["token_type_ids"] = tokens.type_ids
            with in_turn(device.type), room_for("one claim"), torch.inference_mode():
                batch = {name: torch.tensor([ids], device=device) for name, ids in inputs.items()}
                rows.append(self._model(**batch).logits[0].cpu().numpy())
        return rows

"""The plain torch path: what trains, what runs on a GPU, and the oracle for the CPU path."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Encoding
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.spec import EncoderSpec, Pair
from fever_pipeline.models.tokens import MAX_TOKENS, PairTokenizer

_CPU_TOKEN_BUDGET = 640
_GPU_TOKEN_BUDGET = 32_768


def load_transformer(spec: EncoderSpec, changes: Tensors) -> Any:
    """The pretrained encoder in float32, with a model folder's changes merged in."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        model = transformers.AutoModel.from_pretrained(
            spec.folder(), dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    except ValueError as error:
        raise FeverError(
            f"transformers has no built-in code for {spec.name}, and remote code is never run. "
            "Choose another encoder."
        ) from error
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    weights = model.state_dict()
    try:
        for name, value in changes.items():
            if name.startswith("encoder."):
                weights[name.removeprefix("encoder.")].copy_(torch.from_numpy(value))
            elif name.endswith(".up"):
                module = name.removeprefix("adapter.").removesuffix(".up")
                change = value @ changes[f"adapter.{module}.down"]
                weights[f"{module}.weight"].add_(torch.from_numpy(change))
    except (KeyError, RuntimeError) as error:
        raise FeverError(
            f"The trained weights do not fit the encoder {spec.name}. Restore the model's "
            "config.json, or train it for this encoder."
        ) from error
    return model.eval()


class TorchEncoder(nn.Module):
    def __init__(self, spec: EncoderSpec, changes: Tensors) -> None:
        super().__init__()
        self.transformer = load_transformer(spec, changes)
        self.width: int = self.transformer.config.hidden_size
        self._tokenize = PairTokenizer(spec)
        self._budget_share = 1.0

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """Encode in batches of like length, and restore the order. Returns (pairs, width)."""
        encodings = self._tokenize(pairs)
        batches = list(_batches([len(encoding) for encoding in encodings], self._token_budget()))
        vectors = torch.cat([self._run([encodings[i] for i in batch]) for batch in batches])
        return vectors[torch.tensor([i for batch in batches for i in batch]).argsort()]

    def encode(self, pairs: Sequence[Pair]) -> NDArray[Any]:
        if not pairs:
            return np.zeros((0, self.width), np.float32)
        on_cuda = self.transformer.device.type == "cuda"
        while True:
            try:
                with torch.inference_mode(), torch.autocast("cuda", torch.float16, enabled=on_cuda):
                    vectors: NDArray[Any] = self(pairs).float().cpu().numpy()
                return vectors
            except torch.OutOfMemoryError as error:
                if self._token_budget() <= MAX_TOKENS:
                    raise FeverError(
                        "The GPU has no room for even one sentence. Free it, or use --device cpu."
                    ) from error
                self._budget_share /= 2

    def _token_budget(self) -> int:
        on_cpu = self.transformer.device.type == "cpu"
        return int(self._budget_share * (_CPU_TOKEN_BUDGET if on_cpu else _GPU_TOKEN_BUDGET))

    def _run(self, encodings: Sequence[Encoding]) -> Tensor:
        config = self.transformer.config

        def padded(field: str, value: int = 0) -> Tensor:
            rows = [torch.tensor(getattr(encoding, field)) for encoding in encodings]
            return pad_sequence(rows, True, value).to(self.transformer.device)

        inputs = {
            "input_ids": padded("ids", config.pad_token_id or 0),
            "attention_mask": padded("attention_mask"),
        }
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = padded("type_ids")
        states: Tensor = self.transformer(**inputs).last_hidden_state
        return states[:, 0]


def _batches(lengths: Sequence[int], token_budget: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[index] > token_budget:
            yield batch
            batch = []
        batch.append(index)
    yield batch

"""The plain torch path: what trains, what runs on a GPU, and the oracle for the CPU path."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.devices import in_turn, is_out_of_memory, room_for
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.packed_deberta import packed_states
from fever_pipeline.models.spec import EncoderSpec, NodeTokens, Pair
from fever_pipeline.models.tokens import MAX_TOKENS, PairTokenizer

_CPU_TOKEN_BUDGET = 1024
# A step up in length that would add this share of the budget as padding starts a new batch.
_PADDING_SHARE = 0.06
_GPU_TOKEN_BUDGET = 32_768


def pretrained(spec: EncoderSpec, auto_class: str) -> Any:
    """In float32, by one of transformers' classes."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        return getattr(transformers, auto_class).from_pretrained(
            spec.folder(), dtype=torch.float32, use_safetensors=True, trust_remote_code=False
        )
    except ValueError as error:
        raise FeverError(
            f"transformers has no built-in code for {spec.name}, and remote code is never run. "
            "Choose another encoder."
        ) from error


def load_transformer(spec: EncoderSpec, changes: Tensors) -> Any:
    """The pretrained encoder, with a model folder's changes merged in."""
    model = pretrained(spec, "AutoModel")
    if getattr(model, "pooler", None) is not None:
        model.pooler = None
    weights = model.state_dict()
    try:
        # Whole weights come first, since an adapter may have been trained on top of one.
        for name in sorted(changes, reverse=True):
            value = changes[name].astype("float32")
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


class TorchEncoder(nn.Module, Encoder):
    def __init__(self, spec: EncoderSpec, changes: Tensors) -> None:
        super().__init__()
        self.transformer = load_transformer(spec, changes)
        self.width = self.transformer.config.hidden_size
        self._tokenize = PairTokenizer(spec)
        self._budget_share = 1.0
        self.packs_sequences = False

    def forward(self, pairs: Sequence[Pair]) -> Tensor:
        """Each pair's [CLS] state: (pairs, width)."""
        return torch.cat(self.nodes(self._tokenize(pairs)))

    def nodes(self, sequences: Sequence[NodeTokens], device: str | None = None) -> list[Tensor]:
        """`encode_nodes`, with gradients. Sequences run in batches of like length."""
        if self.packs_sequences and self.transformer.device.type == "cpu":
            return list(map(_node_rows, sequences, packed_states(self.transformer, sequences)))
        rows: dict[int, Tensor] = {}
        for batch in _batches([len(each.ids) for each in sequences], self._token_budget()):
            states = self._states([sequences[i] for i in batch])
            if not any(sequences[i].nodes for i in batch):
                states = states[:, :1].clone()
            for i, own in zip(batch, states.to(device), strict=True):
                rows[i] = _node_rows(sequences[i], own)
        return [rows[i] for i in range(len(sequences))]

    def encode_nodes(self, sequences: Sequence[NodeTokens]) -> list[NDArray[Any]]:
        return self._inferred(lambda: self.nodes(sequences, "cpu"))

    def _inferred(self, compute: Callable[[], list[Tensor]]) -> list[NDArray[Any]]:
        device = self.transformer.device.type
        halves = torch.autocast("cuda", torch.float16, enabled=device == "cuda")
        with in_turn(device), room_for("even one sentence"), torch.inference_mode(), halves:
            while True:
                try:
                    return [each.float().numpy() for each in compute()]
                except RuntimeError as error:
                    if not is_out_of_memory(error) or self._token_budget() <= MAX_TOKENS:
                        raise
                    self._budget_share /= 2

    def _token_budget(self) -> int:
        on_cpu = self.transformer.device.type == "cpu"
        return int(self._budget_share * (_CPU_TOKEN_BUDGET if on_cpu else _GPU_TOKEN_BUDGET))

    def _states(self, sequences: Sequence[NodeTokens]) -> Tensor:
        config, longest = self.transformer.config, max(len(each.ids) for each in sequences)

        def padded(rows: Iterable[Sequence[int]], value: int = 0) -> Tensor:
            table = np.full((len(sequences), longest), value)
            for into, row in zip(table, rows, strict=True):
                into[: len(row)] = row
            return torch.from_numpy(table).to(self.transformer.device)

        inputs = {
            "input_ids": padded((each.ids for each in sequences), config.pad_token_id or 0),
            "attention_mask": padded([1] * len(each.ids) for each in sequences),
        }
        if getattr(config, "type_vocab_size", 0) > 1:
            inputs["token_type_ids"] = padded(each.type_ids for each in sequences)
        states: Tensor = self.transformer(**inputs).last_hidden_state
        return states


def _node_rows(sequence: NodeTokens, states: Tensor) -> Tensor:
    if not sequence.nodes:
        return states[:1]
    states = states[: len(sequence.ids)]
    shares = nn.functional.one_hot(torch.tensor(sequence.nodes)).T[1:].to(states)
    means = shares / shares.sum(1, keepdim=True).clamp(min=1) @ states
    return torch.cat([states[:1], means.to(states), states if sequence.with_tokens else states[:0]])


def _batches(lengths: Sequence[int], token_budget: int) -> Iterator[list[int]]:
    batch: list[int] = []
    for index in sorted(range(len(lengths)), key=lengths.__getitem__):
        padding = sum(lengths[index] - lengths[i] for i in batch[-1:]) * len(batch)
        is_full = (len(batch) + 1) * lengths[index] > token_budget
        if batch and (is_full or padding > _PADDING_SHARE * token_budget):
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch

"""Which of an encoder's weights train, and how their changes go into a model folder."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from torch import nn

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.spec import is_deberta_v3
from fever_pipeline.models.torch_encoder import TorchEncoder

_LAYER_NUMBER = re.compile(r"\.layers?\.(\d+)\.")


def make_trainable(encoder: TorchEncoder, adapter_rank: int, top_layers: int | None) -> None:
    """Train low-rank adapters, or at rank 0 the weights themselves, in the top layers or all."""
    from peft import LoraConfig, inject_adapter_in_model

    model = encoder.transformer
    first_layer = model.config.num_hidden_layers - (top_layers or model.config.num_hidden_layers)

    def is_chosen(name: str) -> bool:
        layer = _LAYER_NUMBER.search(f".{name}")
        return int(layer[1]) >= first_layer if layer else top_layers is None and not adapter_rank

    for name, weight in model.named_parameters():
        weight.requires_grad = not adapter_rank and is_chosen(name)
    if adapter_rank:
        targets = [n for n, m in model.named_modules() if isinstance(m, nn.Linear) and is_chosen(n)]
        if not targets:
            raise FeverError("This encoder has no layers that take adapters. Use --adapter-rank 0.")
        # alpha = rank: the change is exactly up @ down.
        config = LoraConfig(r=adapter_rank, lora_alpha=adapter_rank, target_modules=targets)
        inject_adapter_in_model(config, model)
        # The low rank is restraint enough, and dropout is slow on a CPU.
        for module in model.modules():
            if isinstance(module, nn.Dropout):
                module.p = 0.0
        encoder.packs_sequences = is_deberta_v3(model.config.to_dict())


def freeze_in_bf16(encoder: TorchEncoder) -> None:
    """Mixed precision would convert each frozen matrix again for every batch."""
    for module in encoder.modules():
        if isinstance(module, nn.Linear) and not module.weight.requires_grad:
            module.bfloat16()


@contextmanager
def keeping(share: float, model: nn.Module) -> Iterator[None]:
    """Keep only this share of what happens to the weights meanwhile. An adapter's change is the
    product of two factors, so just the one that starts at zero is drawn back."""
    moving = [w for n, w in model.named_parameters() if w.requires_grad and ".lora_A" not in n]
    starts = [(weight, weight.detach().clone()) for weight in moving if share < 1]
    yield
    for weight, start in starts:
        weight.data.lerp_(start.to(weight.device), 1 - share)


def encoder_changes(encoder: TorchEncoder) -> Tensors:
    changes = {}
    for name, weight in encoder.transformer.named_parameters():
        if weight.requires_grad:
            module, is_adapter, factor = name.partition(".lora_")
            side = "down" if factor.startswith("A") else "up"
            key = f"adapter.{module}.{side}" if is_adapter else f"encoder.{name}"
            changes[key] = weight.detach().cpu().numpy()
    return changes


def stacked_changes(earlier: Tensors, later: Tensors) -> Tensors:
    """One set of changes that does what `earlier` and then `later` do."""
    changes = dict(later)
    for name, value in earlier.items():
        module, _, side = name.removeprefix("adapter.").rpartition(".")
        if name.startswith("encoder."):
            changes.setdefault(name, value)
        elif name in later:
            changes[name] = np.concatenate([value, later[name]], axis=int(side == "up"))
        elif f"encoder.{module}.weight" not in later:  # A whole weight holds its old adapter.
            changes[name] = value
    return changes

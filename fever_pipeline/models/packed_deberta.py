"""DeBERTa-v3's forward pass for training on a CPU, where transformers' own is half as fast.

A batch's sequences are packed end to end, so nothing is padded or masked, and the relative
positions are projected once for all of them. A test holds its states and gradients equal to
transformers'. Shapes: T tokens in all, n in one sequence, H heads that are each w wide.
"""

import math
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from fever_pipeline.models.spec import NodeTokens


class _ByDistance(torch.autograd.Function):
    """From each token's scores against 2n - 1 distances (H, n, 2n - 1), those against each other
    token (H, n, n). Every row starts one place earlier than the last, so a view does it."""

    @staticmethod
    def view(scores: Tensor) -> Tensor:
        heads, n, width = scores.shape
        return scores.as_strided((heads, n, n), (n * width, width - 1, 1), n - 1)

    @staticmethod
    def forward(ctx: Any, scores: Tensor) -> Tensor:
        return _ByDistance.view(scores)

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        heads, n, _ = gradient.shape
        whole = gradient.new_zeros(heads, n, 2 * n - 1)
        _ByDistance.view(whole).copy_(gradient)
        return whole


def packed_states(model: Any, sequences: Sequence[NodeTokens]) -> Sequence[Tensor]:
    """Each sequence's last hidden states (n, width). Dropout is left out."""
    lengths = [len(each.ids) for each in sequences]
    ids = torch.tensor([token for each in sequences for token in each.ids])
    span = model.encoder.rel_embeddings.num_embeddings // 2
    buckets = model.encoder.get_rel_pos(torch.zeros(1, max(lengths), 1))[0]
    rising = (torch.cat([buckets[0, 1:].flip(0), buckets[:, 0]]) + span).clamp(0, 2 * span - 1)
    in_reach, rising = rising.unique(return_inverse=True)
    with torch.autocast("cpu", enabled=False):
        positions = model.encoder.get_rel_embedding()[in_reach]
        states = model.embeddings.LayerNorm(model.embeddings.word_embeddings(ids))
        for layer in model.encoder.layer:
            attended = _attention(layer.attention.self, states, lengths, positions, rising)
            output = layer.attention.output
            states = output.LayerNorm(states + _dense(output.dense, attended))
            hidden = functional.gelu(_dense(layer.intermediate.dense, states))
            states = layer.output.LayerNorm(states + _dense(layer.output.dense, hidden))
    split: Sequence[Tensor] = states.split(lengths)
    return split


def _attention(
    attention: Any, states: Tensor, lengths: list[int], positions: Tensor, rising: Tensor
) -> Tensor:
    def by_head(rows: Tensor) -> Tensor:
        return rows.view(len(rows), attention.num_attention_heads, -1).transpose(0, 1)

    scale = 1 / math.sqrt(3 * attention.attention_head_size)
    states = states.to(attention.query_proj.weight.dtype)
    queries = (_dense(attention.query_proj, states) * scale).split_with_sizes(lengths)
    keys = _dense(attention.key_proj, states).split_with_sizes(lengths)
    values = _dense(attention.value_proj, states).split_with_sizes(lengths)
    as_keys = _dense(attention.key_proj, positions)[rising.flip(0)]
    as_queries = (_dense(attention.query_proj, positions) * scale)[rising]
    attended, centre = [], len(rising) // 2
    for n, *own in zip(lengths, queries, keys, values, strict=True):
        query, key, value = (by_head(rows).contiguous() for rows in own)
        reach = slice(centre - n + 1, centre + n)
        to_position = _ByDistance.apply(query @ by_head(as_keys[reach]).mT)  # type: ignore[no-untyped-call]
        from_position = _ByDistance.apply(key @ by_head(as_queries[reach]).mT)  # type: ignore[no-untyped-call]
        weights = torch.baddbmm(to_position + from_position.mT, query, key.mT).softmax(-1)
        attended.append((weights @ value).transpose(0, 1).flatten(1))
    return torch.cat(attended)


def _dense(layer: Any, rows: Tensor) -> Tensor:
    """A linear layer in its weight's precision, with its low-rank adapter if it has one."""
    rows = rows.to(layer.weight.dtype)
    result = functional.linear(rows, layer.weight, layer.bias)
    if hasattr(layer, "lora_A"):
        down, up = (each["default"].weight.to(rows) for each in (layer.lora_A, layer.lora_B))
        return result.addmm_(rows @ down.T, up.T)
    return result

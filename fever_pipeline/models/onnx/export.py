"""BERT, RoBERTa and DeBERTa-v3 as ONNX graphs for one unpadded sequence.

A traced export would keep masks, project DeBERTa's 512 relative positions on every call and run
the last layer on all tokens. This graph has no masks, holds the projections as constants, uses
only the positions in reach, and finishes [CLS] alone unless `all_tokens` are wanted.
"""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnx import TensorProto

from fever_pipeline.core.progress import progress
from fever_pipeline.core.storage import RESOURCES
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.onnx.builder import Array, GraphBuilder
from fever_pipeline.models.spec import EncoderSpec
from fever_pipeline.models.tokens import MAX_TOKENS
from fever_pipeline.models.torch_encoder import TorchEncoder


def export(
    spec: EncoderSpec, changes: Tensors, path: Path, int8: bool, all_tokens: bool, shown: bool
) -> None:
    encoder = TorchEncoder(spec, changes)
    rows = (RESOURCES / "int8-samples.tsv").read_text(encoding="utf-8").splitlines() if int8 else []
    steps = len(rows) + len(encoder.transformer.encoder.layer) + 1
    with torch.no_grad(), progress("prepare", "step", steps, shown) as bar:
        samples = _sample_inputs(encoder, rows, bar.update)
        graph = _EncoderGraph(encoder.transformer, samples, all_tokens, bar.update)
        graph.save(
            path, ["ids", "type_ids"], graph.states, ["rows" if all_tokens else 1, encoder.width]
        )
        bar.update()


def _sample_inputs(
    encoder: TorchEncoder, rows: list[str], advance: Callable[[], object]
) -> dict[Any, list[Array]]:
    """What each dense layer is given on these rows of a claim, a tab and its evidence."""
    samples: dict[Any, list[Array]] = {}

    def note(layer: Any, inputs: tuple[torch.Tensor, ...]) -> None:
        # DeBERTa also sends its table of positions through these layers.
        if inputs[0].shape[-2] < MAX_TOKENS:
            samples.setdefault(layer, []).append(inputs[0][0].numpy())

    layers = [layer for layer in encoder.modules() if isinstance(layer, torch.nn.Linear)]
    hooks = [layer.register_forward_pre_hook(note) for layer in layers]
    for claim, evidence in (row.split("\t") for row in rows):
        encoder([(claim, evidence)])
        advance()
    for hook in hooks:
        hook.remove()
    return samples


class _EncoderGraph(GraphBuilder):
    """States are (tokens, width); inside attention, (heads, tokens, head width)."""

    def __init__(
        self,
        model: Any,
        samples: dict[Any, list[Array]],
        all_tokens: bool,
        advance: Callable[[], object],
    ) -> None:
        super().__init__()
        self._model = model
        self._samples = samples
        self._heads = model.config.num_attention_heads
        self._is_deberta = model.config.model_type == "deberta-v2"
        self._length = self.op("Shape", "ids")
        if self._is_deberta:
            self._index_relative_positions()
        states = self._embed()
        for layer in model.encoder.layer:
            first_only = layer is model.encoder.layer[-1] and not all_tokens
            states = self._layer(layer, states, first_only)
            advance()
        self.states = states

    def _embed(self) -> str:
        embeddings = self._model.embeddings
        words = embeddings.word_embeddings.weight
        # Half the size, and exact where the model was published in float16.
        table = words.half() if torch.equal(words.half().float(), words) else words
        states = self.op("Cast", self.op("Gather", table.numpy(), "ids"), to=TensorProto.FLOAT)
        if not self._is_deberta:
            skipped = (
                embeddings.padding_idx + 1 if self._model.config.model_type == "roberta" else 0
            )
            positions = embeddings.position_embeddings.weight[skipped:].numpy()
            states = self.op("Add", states, self.op("Slice", positions, [0], self._length, [0]))
            types = embeddings.token_type_embeddings.weight.numpy()
            typed = self.op("Gather", types, "type_ids") if len(types) > 1 else types
            states = self.op("Add", states, typed)
        return self._normalise(embeddings.LayerNorm, states)

    def _layer(self, layer: Any, states: str, first_only: bool) -> str:
        context = self._attention(layer.attention.self, states)
        if first_only:
            context, states = self._first(context), self._first(states)
        attended = self.op("Add", self._dense(context, layer.attention.output.dense), states)
        states = self._normalise(layer.attention.output.LayerNorm, attended)
        hidden = self.gelu(self._dense(states, layer.intermediate.dense))
        fed = self.op("Add", self._dense(hidden, layer.output.dense), states)
        return self._normalise(layer.output.LayerNorm, fed)

    def _attention(self, attention: Any, states: str) -> str:
        suffix = "_proj" if self._is_deberta else ""
        projections = [getattr(attention, name + suffix) for name in ("query", "key", "value")]
        head_width = projections[0].out_features // self._heads
        joined = self.op(
            "Reshape", self._dense(states, *projections), [-1, 3, self._heads, head_width]
        )
        joined = self.op("Transpose", joined, perm=[1, 2, 0, 3])
        query, key, value = (self.op("Gather", joined, part) for part in range(3))
        scale = 1 / math.sqrt(head_width * (3 if self._is_deberta else 1))
        scores = self.op("Mul", self._dot(query, key), scale)
        if self._is_deberta:
            to_position = self._position_scores(query, attention.key_proj, self._falling, scale)
            from_position = self._position_scores(key, attention.query_proj, self._rising, scale)
            from_position = self.op("Transpose", from_position, perm=[0, 2, 1])
            scores = self.op("Add", self.op("Add", scores, to_position), from_position)
        weights = self.op("Softmax", scores, axis=-1)
        context = self.op("Transpose", self.op("MatMul", weights, value), perm=[1, 0, 2])
        return self.op("Reshape", context, [-1, self._heads * head_width])

    def _index_relative_positions(self) -> None:
        """For n tokens, the embedding of each distance from 1 - n up, and from n - 1 down: 2n of
        them, of which the last only fills the row."""
        encoder, n = self._model.encoder, self._length
        span = encoder.rel_embeddings.num_embeddings // 2
        buckets = encoder.get_rel_pos(torch.zeros(1, MAX_TOKENS + 1, 1))[0]
        table = (buckets + span).clamp(0, 2 * span - 1).numpy()
        rising = np.concatenate([table[0, :0:-1], table[:, 0]])
        reach = self.op("Sub", [MAX_TOKENS + 1], n), self.op("Add", [MAX_TOKENS + 1], n)
        self._rising = self.op("Slice", rising, *reach)
        self._falling = self.op("Slice", rising[::-1].copy(), *reach)
        self._first_score = self.op("Sub", n, [1])
        skewed_width = self.op("Add", n, self._first_score)
        self._last_score = self.op("Add", self._first_score, self.op("Mul", n, skewed_width))
        self._skewed_shape = self.op("Concat", [self._heads], n, skewed_width, axis=0)

    def _position_scores(self, content: str, projection: Any, distances: str, scale: float) -> str:
        """Each token against its distance to each other. Reading the rows one shorter shifts each
        by one, which lines the distances up without a lookup for every pair."""
        projected = scale * projection(self._model.encoder.get_rel_embedding())
        by_head = projected.view(len(projected), self._heads, -1).transpose(0, 1).contiguous()
        scores = self._dot(content, self.op("Gather", by_head.numpy(), distances, axis=1))
        flat = self.op("Reshape", scores, [self._heads, -1])
        flat = self.op("Slice", flat, self._first_score, self._last_score, [1])
        return self.op(
            "Slice", self.op("Reshape", flat, self._skewed_shape), [0], self._length, [2]
        )

    def _dot(self, rows: str, others: str) -> str:
        return self.op("MatMul", rows, self.op("Transpose", others, perm=[0, 2, 1]))

    def _dense(self, x: str, *layers: Any) -> str:
        weight = torch.cat([layer.weight for layer in layers]).numpy()
        bias = torch.cat([layer.bias for layer in layers]).numpy()
        samples = self._samples.get(layers[0])
        return self.dense(x, weight, bias, np.concatenate(samples) if samples else None)

    def _normalise(self, norm: Any, x: str) -> str:
        return self.op(
            "LayerNormalization", x, norm.weight.numpy(), norm.bias.numpy(), epsilon=norm.eps
        )

    def _first(self, states: str) -> str:
        return self.op("Slice", states, [0], [1], [0])

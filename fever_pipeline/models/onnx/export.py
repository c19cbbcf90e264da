"""BERT, RoBERTa and DeBERTa-v3 as ONNX graphs for one unpadded sequence.

A traced export would keep masks, project DeBERTa's 512 relative positions on every call and run
the last layer on all tokens. This graph has no masks, holds the projections as constants, uses
only the positions in reach, and finishes [CLS] alone unless `all_tokens` are wanted.
"""

import math
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from onnx import TensorProto

from fever_pipeline.core.progress import progress
from fever_pipeline.core.storage import RESOURCES
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.onnx.builder import Array, GraphBuilder, Scaling, in_int8
from fever_pipeline.models.spec import (
    DEBERTA,
    DEBERTA_XSMALL,
    MINILM,
    MINILM_L2,
    MINILM_L4,
    EncoderSpec,
)
from fever_pipeline.models.tokens import MAX_TOKENS
from fever_pipeline.models.torch_encoder import TorchEncoder


class _Scalings(NamedTuple):
    """For the feed-forward layer's `inner` state, and for all `other` inputs."""

    inner: Scaling = Scaling.BY_TOKEN
    other: Scaling = Scaling.BY_TOKEN


# These lose nothing by less care. Others may: mDeBERTa's error would grow by a fifth.
_SCALINGS = {
    **dict.fromkeys((DEBERTA, DEBERTA_XSMALL), _Scalings(other=Scaling.CENTRED)),
    **dict.fromkeys((MINILM, MINILM_L4, MINILM_L2), _Scalings(Scaling.SMOOTHED, Scaling.SMOOTHED)),
}


def export(
    spec: EncoderSpec, changes: Tensors, path: Path, int8: bool, all_tokens: bool, shown: bool
) -> None:
    encoder = TorchEncoder(spec, changes)
    rows = (RESOURCES / "int8-samples.tsv").read_text(encoding="utf-8").splitlines() if int8 else []
    steps = len(rows) + len(encoder.transformer.encoder.layer) + 1
    with torch.no_grad(), progress("prepare", "step", steps, shown) as bar:
        samples = _sample_inputs(encoder, rows, bar.update)
        scalings = _SCALINGS.get(spec.name, _Scalings())
        graph = _EncoderGraph(encoder.transformer, samples, scalings, all_tokens, bar.update)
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
    """States are (tokens, width); inside attention, (heads, tokens, head width) or one head's."""

    def __init__(
        self,
        model: Any,
        samples: dict[Any, list[Array]],
        scalings: _Scalings,
        all_tokens: bool,
        advance: Callable[[], object],
    ) -> None:
        super().__init__()
        self._model = model
        self._samples = samples
        self._scalings = scalings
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
        context = self._attention(layer.attention.self, states, first_only)
        states = self._first(states) if first_only else states
        attended = self.op("Add", self._dense(context, layer.attention.output.dense), states)
        states = self._normalise(layer.attention.output.LayerNorm, attended)
        hidden = self.gelu(self._dense(states, layer.intermediate.dense))
        fed = self.op("Add", self._dense(hidden, layer.output.dense, is_inner=True), states)
        return self._normalise(layer.output.LayerNorm, fed)

    def _attention(self, attention: Any, states: str, first_only: bool) -> str:
        suffix = "_proj" if self._is_deberta else ""
        projections = [getattr(attention, name + suffix) for name in ("query", "key", "value")]
        head_width = projections[0].out_features // self._heads
        joined = self.op(
            "Reshape", self._dense(states, *projections), [-1, 3, self._heads, head_width]
        )
        joined = self.op("Transpose", joined, perm=[1, 2, 0, 3])
        query, key, value = (self.op("Gather", joined, part) for part in range(3))
        if self._is_deberta:
            context = self._disentangled(attention, query, key, value, head_width)
        else:
            query = self._first(query) if first_only else query
            context = self._mixed(self.similarities(query, key, 1 / math.sqrt(head_width)), value)
        context = self.op("Transpose", context, perm=[1, 0, 2])
        context = self.op("Reshape", context, [-1, self._heads * head_width])
        return self._first(context) if first_only else context

    def _disentangled(self, attention: Any, query: str, key: str, value: str, width: int) -> str:
        """DeBERTa's attention, a head at a time, so that its scores stay in the core's cache."""
        scale = 1 / math.sqrt(3 * width)
        keys = self._position_table(attention.key_proj, self._distances[::-1], scale)
        queries = self._position_table(attention.query_proj, self._distances, scale)

        def head(query: str, key: str, value: str, *tables: str) -> str:
            to_position = self._position_scores(query, tables[: len(keys)])
            from_position = self.op("Transpose", self._position_scores(key, tables[len(keys) :]))
            scores = self.similarities(query, key, scale)
            scores = self.op("Add", self.op("Add", to_position, from_position), scores)
            return self._mixed(scores, value)

        return self.for_each(head, query, key, value, *keys, *queries)

    def _mixed(self, scores: str, value: str) -> str:
        return self.op("MatMul", self.op("Softmax", scores, axis=-1), value)

    def _index_relative_positions(self) -> None:
        """The embedding of each distance, rising, and for n tokens the 2n in `reach`: from 1 - n,
        with a last one that only fills the row."""
        encoder, n = self._model.encoder, self._length
        span = encoder.rel_embeddings.num_embeddings // 2
        buckets = encoder.get_rel_pos(torch.zeros(1, MAX_TOKENS + 1, 1))[0]
        table = (buckets + span).clamp(0, 2 * span - 1).numpy()
        self._distances = np.concatenate([table[0, :0:-1], table[:, 0]])
        self._reach = self.op("Sub", [MAX_TOKENS + 1], n), self.op("Add", [MAX_TOKENS + 1], n)
        first_score = self.op("Sub", n, [1])
        skewed_width = self.op("Add", n, first_score)
        self._skewed = first_score, self.op("Add", first_score, self.op("Mul", n, skewed_width))
        self._skewed_shape = self.op("Concat", n, skewed_width, axis=0)

    def _position_table(self, projection: Any, distances: Array, scale: float) -> tuple[Array, ...]:
        """(heads, head width, distances), whole or as int8 levels and their steps."""
        projected = scale * projection(self._model.encoder.get_rel_embedding()).numpy()[distances]
        table = np.ascontiguousarray(projected.T).reshape(self._heads, -1, len(distances))
        return in_int8(table) if self._samples else (table,)

    def _position_scores(self, content: str, table: Sequence[str]) -> str:
        """Each token against its distance to each other. Reading the rows one shorter shifts each
        by one, which lines the distances up without a lookup for every pair."""
        matrix, *steps = (self.op("Slice", each, *self._reach, [1]) for each in table)
        if steps:
            scores = self.int8_product(content, matrix, *steps)
        else:
            scores = self.op("MatMul", content, matrix)
        flat = self.op("Slice", self.op("Reshape", scores, [-1]), *self._skewed)
        return self.op(
            "Slice", self.op("Reshape", flat, self._skewed_shape), [0], self._length, [1]
        )

    def _dense(self, x: str, *layers: Any, is_inner: bool = False) -> str:
        weight = torch.cat([layer.weight for layer in layers]).numpy()
        bias = torch.cat([layer.bias for layer in layers]).numpy()
        samples = self._samples.get(layers[0])
        scaling = self._scalings.inner if is_inner else self._scalings.other
        return self.dense(x, weight, bias, np.concatenate(samples) if samples else None, scaling)

    def _normalise(self, norm: Any, x: str) -> str:
        return self.op(
            "LayerNormalization", x, norm.weight.numpy(), norm.bias.numpy(), epsilon=norm.eps
        )

    def _first(self, states: str) -> str:
        return self.op("Slice", states, [0], [1], [-2])

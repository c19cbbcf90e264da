"""A thin way to write an ONNX graph, and its tuned operations: products in int8."""

from collections.abc import Callable
from enum import Enum, auto
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper
from onnx.external_data_helper import set_external_data

Array = NDArray[Any]
_OPSET = 17
_LEAST_MAPPED_BYTES = 1024
_RUNTIME_DOMAIN = "com.microsoft"
# Seven bits, since AVX2 without VNNI saturates on eight.
_WEIGHT_LEVELS = 63


class Scaling(Enum):
    """How an input is fitted into int8's range. Each does more than the one before, at a cost."""

    SMOOTHED = auto()
    CENTRED = auto()
    BY_TOKEN = auto()


def in_int8(matrices: Array) -> tuple[Array, Array]:
    """Their levels, and a row with the size of a level in each column."""
    steps = np.maximum(abs(matrices).max(-2, keepdims=True), 1e-8) / _WEIGHT_LEVELS
    return np.ascontiguousarray(np.rint(matrices / steps).astype(np.int8)), steps


class GraphBuilder:
    def __init__(self) -> None:
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []
        self._names = map("n{}".format, count())

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.float32) if array.dtype == np.float64 else array
        self._constants.append(numpy_helper.from_array(array, f"c{len(self._constants)}"))
        return str(self._constants[-1].name)

    def op(self, kind: str, *inputs: Any, domain: str = "", **attributes: Any) -> str:
        """Add a node. An input is an earlier result's name, or a value."""
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        result = next(self._names)
        self._nodes.append(helper.make_node(kind, names, [result], domain=domain, **attributes))
        return result

    def for_each(self, body: Callable[..., str], *inputs: Any) -> str:
        """The stacked results of `body` on the inputs' first slices, their second, and so on."""
        around, self._nodes = self._nodes, []
        slices = [next(self._names) for _ in inputs]
        result = body(*slices)
        *given, made = map(helper.make_empty_tensor_value_info, [*slices, result])
        graph, self._nodes = helper.make_graph(self._nodes, result, given, [made]), around
        return self.op("Scan", *inputs, body=graph, num_scan_inputs=len(inputs))

    def gelu(self, x: str) -> str:
        return self.op("Gelu", x, domain=_RUNTIME_DOMAIN)

    def similarities(self, queries: str, keys: str, scale: float) -> str:
        return self.op("FusedMatMul", queries, keys, domain=_RUNTIME_DOMAIN, transB=1, alpha=scale)

    def int8_product(self, x: str, levels: Any, steps: Any, bias: Any = "") -> str:
        return self.op("DynamicQuantizeMatMul", x, levels, steps, "", bias, domain=_RUNTIME_DOMAIN)

    def dense(
        self, x: str, weight: Array, bias: Array, samples: Array | None, scaling: Scaling
    ) -> str:
        """x @ weight.T + bias; in int8 if there are `samples` of x to set the scales by.

        Plain int8 spends its range on a few huge channels and tokens, and costs DeBERTa ten
        points. So half of each channel's size moves into the weights (SmoothQuant), and by the
        `scaling` each channel is also centred, and each token scaled on its own.
        """
        if samples is None:
            return self.op("Add", self.op("MatMul", x, np.ascontiguousarray(weight.T)), bias)
        centre, spread = np.median(samples, axis=0), samples.std(axis=0)
        spread = np.maximum(spread, np.median(spread))
        smoothing = np.sqrt(spread / np.maximum(weight.std(axis=0), 1e-6))
        levels, (steps,) = in_int8((weight * smoothing).T)
        if scaling is not Scaling.SMOOTHED:
            x, bias = self.op("Sub", x, centre), bias + weight @ centre
        x = self.op("Mul", x, 1 / smoothing)
        if scaling is not Scaling.BY_TOKEN:
            return self.int8_product(x, levels, steps, bias)
        peaks = self.op("Add", self.op("ReduceMax", self.op("Abs", x), axes=[-1]), 1e-12)
        y = self.int8_product(self.op("Mul", x, self.op("Reciprocal", peaks)), levels, steps)
        return self.op("Add", self.op("Mul", y, peaks), bias)

    def save(self, path: Path, inputs: list[str], output: str, shape: list[int | str]) -> None:
        """Write the graph, with its weights in a file beside it that the runtime can map."""
        graph = helper.make_graph(
            self._nodes,
            "encoder",
            [helper.make_tensor_value_info(name, TensorProto.INT64, ["tokens"]) for name in inputs],
            [helper.make_tensor_value_info(output, TensorProto.FLOAT, shape)],
            self._constants,
        )
        opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid(_RUNTIME_DOMAIN, 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=8)
        # Asked to do this itself, onnx refuses if the working folder has a file of that name.
        for tensor in model.graph.initializer:
            if tensor.ByteSize() >= _LEAST_MAPPED_BYTES:
                set_external_data(tensor, "weights.bin")
        onnx.save(model, path)

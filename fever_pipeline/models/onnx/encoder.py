"""The tuned CPU path: ONNX Runtime, one sequence to a core.

With no batches there is no padding, and no vector can depend on its neighbours.
"""

import json
import logging
import platform
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import make_private, turn_to_make
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.runtime import usable_cores
from fever_pipeline.models.spec import EncoderSpec, NodeTokens, is_deberta_v3
from fever_pipeline.models.tokens import PairTokenizer

_log = logging.getLogger(__name__)
_GRAPH = "encoder.onnx"
# Packing the weights for the processor takes as long as it saves in so many runs, and a short
# check makes fewer. On x86 the results are the same, but Arm may have other kernels once packed.
_RUNS_BEFORE_PACKING = 16
_PACKS_LATE = platform.machine() in ("x86_64", "AMD64")


class _DamagedExportError(FeverError):
    pass


def is_exportable(spec: EncoderSpec) -> bool:
    config = json.loads((spec.folder() / "config.json").read_bytes())
    if config.get("hidden_act") != "gelu":
        return False
    if config.get("model_type") == "deberta-v2":
        return is_deberta_v3(config)
    is_absolute = config.get("position_embedding_type", "absolute") == "absolute"
    return config.get("model_type") in ("bert", "roberta") and is_absolute


def open_encoder(
    spec: EncoderSpec, changes: Tensors, folder: Path, int8: bool, all_tokens: bool
) -> "OnnxEncoder":
    """Export the encoder if `folder` is missing or damaged. It appears whole or not at all,
    however many processes want it."""
    with suppress(_DamagedExportError):
        return OnnxEncoder(spec, folder)
    with turn_to_make(folder):
        with suppress(_DamagedExportError):
            return OnnxEncoder(spec, folder)
        _log.info("Preparing %s for this CPU. This happens once.", spec.name)
        from fever_pipeline.models.onnx.export import export

        partial = folder.with_suffix(".partial")
        for stale in (partial, folder):
            shutil.rmtree(stale, ignore_errors=True)
        partial.mkdir()
        try:
            export(
                spec, changes, partial / _GRAPH, int8, all_tokens, _log.isEnabledFor(logging.INFO)
            )
            make_private(partial, *partial.iterdir())
            partial.rename(folder)
        finally:
            shutil.rmtree(partial, ignore_errors=True)
    return OnnxEncoder(spec, folder)


def _open_session(folder: Path, is_packed: bool) -> onnxruntime.InferenceSession:
    # For a program that imported the runtime before it imported us.
    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 4
    # The graph is written as it should run, and looking for better takes a third of its loading.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Sequences differ in length, so a plan for one is of no use to the next.
    options.enable_mem_pattern = False
    options.add_session_config_entry("session.disable_prepacking", "0" if is_packed else "1")
    try:
        return onnxruntime.InferenceSession(
            folder / _GRAPH, options, providers=["CPUExecutionProvider"]
        )
    except Exception as error:  # The runtime's errors share no other base.
        raise _DamagedExportError(
            f"The exported model {folder} cannot be loaded. Use --runtime torch."
        ) from error


class OnnxEncoder(Encoder):
    def __init__(self, spec: EncoderSpec, folder: Path) -> None:
        if not folder.exists():
            raise _DamagedExportError(f"{folder} was removed. Run the command again.")
        self._folder = folder
        self._session = _open_session(folder, is_packed=not _PACKS_LATE)
        self._runs = count()
        self._pool = ThreadPoolExecutor(usable_cores())
        self._tokenize = PairTokenizer(spec)
        self.width = self._session.get_outputs()[0].shape[1]

    def encode_nodes(self, sequences: Sequence[NodeTokens]) -> list[NDArray[Any]]:
        # The longest go first, so that the cores finish together.
        order = sorted(range(len(sequences)), key=lambda i: -len(sequences[i].ids))
        rows = dict(
            zip(order, self._pool.map(self._nodes, [sequences[i] for i in order]), strict=True)
        )
        return [rows[i] for i in range(len(sequences))]

    def _nodes(self, sequence: NodeTokens) -> NDArray[Any]:
        states = self._run(sequence)
        if not sequence.nodes:
            return states[:1].copy()
        nodes = np.array(sequence.nodes)
        means = (states[nodes == n].mean(0) for n in range(1, nodes.max() + 1))
        return np.vstack([states[0], *means, states if sequence.with_tokens else states[:0]])

    def _run(self, sequence: NodeTokens) -> NDArray[Any]:
        if _PACKS_LATE and next(self._runs) == _RUNS_BEFORE_PACKING:
            # If the folder has been removed, the open graph still serves.
            with suppress(_DamagedExportError):
                self._session = _open_session(self._folder, is_packed=True)
        inputs = {"ids": sequence.ids, "type_ids": sequence.type_ids}
        arrays = {name: np.array(values, np.int64) for name, values in inputs.items()}
        states: NDArray[Any] = self._session.run(None, arrays)[0]
        return states

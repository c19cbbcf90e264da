"""Where and how encoders run."""

import ctypes.util
import hashlib
import os
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import home_folder
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.spec import EncoderSpec

DEVICES = ("auto", "cpu", "cuda", "mps")
CPU_RUNTIMES = ("int8", "onnx", "torch")
# Raise it whenever the exported graph or its int8 samples change.
_GRAPH_VERSION = 4


@dataclass(frozen=True)
class Runtime:
    """`cpu` is how to run when the device is the CPU; a GPU always runs torch."""

    device: str = "auto"
    cpu: str = "int8"
    # Whether two threads may run encoders at once.
    overlaps_stages = True

    def __post_init__(self) -> None:
        for name, value, known in [
            ("device", self.device, DEVICES),
            ("runtime", self.cpu, CPU_RUNTIMES),
        ]:
            if value not in known:
                raise FeverError(f"There is no {name} {value!r}. Choose from {', '.join(known)}.")

    @property
    def fingerprint(self) -> str:
        """Names what `auto` has to choose from, since asking torch would import it."""
        device = self.device
        if device == "auto":
            hidden = os.environ.get("CUDA_VISIBLE_DEVICES") == ""
            device = f"auto, hidden {hidden}" if _may_have_gpu() else "cpu"
        return digest(device, self.cpu, _GRAPH_VERSION)

    @property
    def claims_per_batch(self) -> int:
        return 16 if self._is_surely_cpu else 256

    @property
    def _is_surely_cpu(self) -> bool:
        return self.device == "cpu" or (self.device == "auto" and not _may_have_gpu())

    def torch_device(self) -> str:
        if self._is_surely_cpu:
            return "cpu"
        from fever_pipeline.models.devices import chosen_device

        return chosen_device(self.device)

    def load(self, spec: EncoderSpec, changes: Tensors, all_tokens: bool = False) -> Encoder:
        """`encode_nodes` needs `all_tokens`; without it the last layer may finish only [CLS]."""
        device = self.torch_device()
        if device == "cpu" and self.cpu != "torch":
            from fever_pipeline.models.onnx import encoder as onnx_encoder

            if onnx_encoder.is_exportable(spec):
                name = digest(spec.fingerprint, tensors_hash(changes), self.cpu, _GRAPH_VERSION)
                folder = home_folder("onnx") / (f"{name}-tokens" if all_tokens else name)
                return onnx_encoder.open_encoder(
                    spec, changes, folder, self.cpu == "int8", all_tokens
                )
        from fever_pipeline.models.devices import in_turn, room_for
        from fever_pipeline.models.torch_encoder import TorchEncoder

        with in_turn(device), room_for(spec.name):
            return TorchEncoder(spec, changes).to(device)


def tensors_hash(tensors: Tensors) -> str:
    content = hashlib.sha256()
    for name in sorted(tensors):
        content.update(name.encode())
        content.update(tensors[name].ravel().data)
    return content.hexdigest()


@cache
def _may_have_gpu() -> bool:
    if sys.platform == "darwin":
        return False  # Apple's GPUs are untried, and so only for those who ask for `mps`.
    if sys.platform == "win32":
        return ctypes.util.find_library("nvcuda") is not None
    return any(Path(node).exists() for node in ("/dev/nvidiactl", "/dev/dxg", "/dev/kfd"))


def usable_cores() -> int:
    if setting := os.environ.get("OMP_NUM_THREADS", "").strip():
        return max(1, int(setting.split(",")[0]))
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

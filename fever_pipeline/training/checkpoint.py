"""A training run's state, and how it is saved and resumed."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import atomic_path, write_text

CHECKPOINT = "checkpoint.safetensors"
CURVES = "curves.jsonl"


@dataclass
class History:
    step: int = 0
    best_accuracy: float = -1.0
    checks_since_best: int = 0
    losses: list[float] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)


class RunState:
    """All that a checkpoint holds. It is safetensors, since accelerate's own are pickles."""

    def __init__(
        self, weights: dict[str, nn.Parameter], optimizer: torch.optim.Optimizer, identity: str
    ) -> None:
        self._weights = weights
        self._optimizer = optimizer
        self._identity = identity
        self.history = History()
        self.best: dict[str, Tensor] = {}

    def record(self, accuracy: float, steps_per_epoch: int) -> None:
        history = self.history
        history.curve.append(
            {
                "step": history.step,
                "epoch": round(history.step / steps_per_epoch, 3),
                "loss": sum(history.losses) / len(history.losses),
                "dev_accuracy": accuracy,
            }
        )
        history.losses.clear()
        history.checks_since_best += 1
        if accuracy > history.best_accuracy:
            history.best_accuracy, history.checks_since_best = accuracy, 0
            self.best = {name: weight.detach().clone() for name, weight in self._weights.items()}

    def save(self, folder: Path) -> None:
        tensors = {f"best/{name}": value for name, value in self.best.items()}
        tensors |= {f"now/{name}": value.detach() for name, value in self._weights.items()}
        for index, state in self._optimizer.state_dict()["state"].items():
            tensors |= {f"adam/{index}/{name}": value for name, value in state.items()}
        metadata = {"identity": self._identity, "history": json.dumps(asdict(self.history))}
        with atomic_path(folder / CHECKPOINT) as partial:
            save_file({name: t.contiguous() for name, t in tensors.items()}, partial, metadata)
        write_text(folder / CURVES, "".join(json.dumps(row) + "\n" for row in self.history.curve))

    def load(self, path: Path) -> None:
        adam = self._optimizer.state_dict()
        with safe_open(path, "pt") as checkpoint:
            if checkpoint.metadata()["identity"] != self._identity:
                raise FeverError(
                    f"{path} is from a run with other data or settings. Delete it, or choose "
                    "another --out."
                )
            self.history = History(**json.loads(checkpoint.metadata()["history"]))
            for key in checkpoint.keys():  # noqa: SIM118 (not a dict)
                section, _, name = key.partition("/")
                value = checkpoint.get_tensor(key)
                if section == "best":
                    self.best[name] = value
                elif section == "now":
                    self._weights[name].data.copy_(value)
                else:
                    index, _, moment = name.partition("/")
                    adam["state"].setdefault(int(index), {})[moment] = value
        self._optimizer.load_state_dict(adam)

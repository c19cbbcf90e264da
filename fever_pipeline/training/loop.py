"""The training loop of both trainers: accelerate, early stopping, curves and exact resuming."""

import json
import math
import random
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.core.storage import atomic_path, write_text
from fever_pipeline.training.schedule import Schedule

Example = TypeVar("Example")
CHECKPOINT = "checkpoint.safetensors"
CURVES = "curves.jsonl"
_CHECKPOINT_SECONDS = 10


@dataclass
class History:
    step: int = 0
    best_accuracy: float = -1.0
    checks_since_best: int = 0
    losses: list[float] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)


def fit(
    model: nn.Module,
    examples: Sequence[Example],
    accuracy: Callable[[], float],
    schedule: Schedule,
    accelerator: Accelerator,
    folder: Path | None = None,
    run_id: str = "",
) -> History:
    """Train `model`, whose forward maps examples to their mean loss, and leave it at its best.

    With a `folder`, a run with the same schedule and `run_id` carries on from its checkpoint.
    """
    named = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    optimizer = torch.optim.AdamW(
        named.values(), schedule.learning_rate, weight_decay=schedule.weight_decay
    )
    trained, stepper = accelerator.prepare(model, optimizer)
    run = _Run(named, optimizer, digest(run_id, asdict(schedule), len(examples)))
    if folder and (folder / CHECKPOINT).exists():
        run.load(folder / CHECKPOINT)
    history = run.history

    steps_per_epoch = math.ceil(len(examples) / schedule.batch_size)
    total_steps = steps_per_epoch * schedule.epochs
    check_every = math.ceil(steps_per_epoch / schedule.checks_per_epoch)
    saved_at = time.monotonic()
    shown = folder is not None and accelerator.is_main_process
    with progress("train", "step", total_steps, shown, initial=history.step) as bar:
        while history.step < total_steps and history.checks_since_best < schedule.patience:
            # Every random draw follows from the step, so a resumed run repeats none and skips none.
            epoch, position = divmod(history.step, steps_per_epoch)
            order = random.Random(f"{schedule.seed} {epoch}").sample(
                range(len(examples)), len(examples)
            )
            batch = [
                examples[i] for i in order[position * schedule.batch_size :][: schedule.batch_size]
            ]
            torch.manual_seed(hash((schedule.seed, history.step, accelerator.process_index)))
            for group in optimizer.param_groups:
                group["lr"] = schedule.rate_at(history.step / total_steps)
            history.losses.append(_step(trained, stepper, batch, schedule, accelerator))
            history.step += 1
            bar.update()

            is_check = history.step % check_every == 0 or history.step == total_steps
            if is_check:
                model.eval()
                with torch.no_grad():
                    measured = torch.tensor(accuracy(), device=accelerator.device)
                run.record(accelerator.reduce(measured, "mean").item(), steps_per_epoch)
                bar.set_postfix(dev_accuracy=f"{history.curve[-1]['dev_accuracy']:.4f}")
            if folder and shown and (is_check or time.monotonic() - saved_at > _CHECKPOINT_SECONDS):
                run.save(folder)
                saved_at = time.monotonic()
    model.load_state_dict(run.best, strict=False)
    model.eval()
    return history


def _step(
    model: Any, optimizer: Any, batch: Sequence[Any], schedule: Schedule, accelerator: Accelerator
) -> float:
    """One update from a whole batch, shared among processes and accumulation steps."""
    model.train()
    processes, parts = accelerator.num_processes, schedule.accumulation
    total = torch.zeros((), device=accelerator.device)
    for part in range(parts):
        mine = batch[part * processes + accelerator.process_index :: parts * processes]
        with accelerator.no_sync(model) if part < parts - 1 else nullcontext():
            # A process with nothing left of a short batch must still join the gradient exchange.
            loss = model(mine or batch[:1]) * (len(mine) * processes / len(batch))
            accelerator.backward(loss)
        total += loss.detach()
    if schedule.clip_norm:
        accelerator.clip_grad_norm_(model.parameters(), schedule.clip_norm)
    optimizer.step()
    optimizer.zero_grad()
    mean_loss = float(accelerator.reduce(total, "mean"))
    if not math.isfinite(mean_loss):
        raise FeverError("The loss is no longer a number. Lower --learning-rate.")
    return mean_loss


class _Run:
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

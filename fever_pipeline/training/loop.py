"""The training loop of both trainers: accelerate, early stopping, curves and exact resuming."""

import math
import random
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from accelerate import Accelerator
from torch import nn

from fever_pipeline.core.batching import batched
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.training.checkpoint import CHECKPOINT, History, RunState
from fever_pipeline.training.schedule import Schedule

Example = TypeVar("Example")
_LEAST_CHECKPOINT_SECONDS = 60
# Training goes on for this many times as long as the last checkpoint took to write.
_WORK_PER_CHECKPOINT = 50
_RUNS_PER_BATCH = _SHORTEST_RUN = 4


def fit(
    model: nn.Module,
    examples: Sequence[Example],
    accuracy: Callable[[], float],
    schedule: Schedule,
    accelerator: Accelerator,
    folder: Path | None = None,
    run_id: str = "",
    lengths: Sequence[int] | None = None,
    is_padded: bool = True,
) -> History:
    """Train `model`, whose forward maps examples to their mean loss, and leave it at its best.

    With a `folder`, a run with the same schedule and `run_id` carries on from its checkpoint.
    Given the examples' `lengths`, processes get like shares of a batch, and if it `is_padded` it is
    made of a few runs that need little padding.
    """
    named = {name: weight for name, weight in model.named_parameters() if weight.requires_grad}
    head = [weight for name, weight in named.items() if name.startswith("head.")]
    encoder = [weight for name, weight in named.items() if not name.startswith("head.")]
    rates = [schedule.head_rate or schedule.learning_rate, schedule.learning_rate]
    optimizer = torch.optim.AdamW(
        [{"params": head}, {"params": encoder}], weight_decay=schedule.weight_decay
    )
    trained, stepper = accelerator.prepare(model, optimizer)
    grouped = lengths if is_padded else None
    order_of = lru_cache(1)(lambda epoch: epoch_order(len(examples), grouped, schedule, epoch))
    # With the order in its identity, a checkpoint never resumes in another.
    run = RunState(named, optimizer, digest(run_id, asdict(schedule), order_of(0)))
    if folder and (folder / CHECKPOINT).exists():
        run.load(folder / CHECKPOINT)
    history = run.history

    steps_per_epoch = math.ceil(len(examples) / schedule.batch_size)
    all_steps = steps_per_epoch * schedule.epochs
    total_steps = min(all_steps, schedule.max_steps or all_steps)
    check_every = math.ceil(steps_per_epoch / schedule.checks_per_epoch)
    save_at = time.monotonic() + _LEAST_CHECKPOINT_SECONDS
    shown = folder is not None and accelerator.is_main_process
    with progress("train", "step", total_steps, shown, initial=history.step) as bar:
        while history.step < total_steps and history.checks_since_best < schedule.patience:
            # Every random draw follows from the step, so a resumed run repeats none and skips none.
            epoch, position = divmod(history.step, steps_per_epoch)
            start = position * schedule.batch_size
            chosen = order_of(epoch)[start : start + schedule.batch_size]
            if lengths:
                chosen = _dealt(chosen, lengths, accelerator.num_processes * schedule.accumulation)
            batch = [examples[i] for i in chosen]
            torch.manual_seed(hash((schedule.seed, history.step, accelerator.process_index)))
            for group, rate in zip(optimizer.param_groups, rates, strict=True):
                group["lr"] = rate * schedule.rate_share(history.step / total_steps)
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
            if folder and shown and (is_check or time.monotonic() > save_at):
                started = time.monotonic()
                run.save(folder)
                wait = _WORK_PER_CHECKPOINT * (time.monotonic() - started)
                save_at = time.monotonic() + max(_LEAST_CHECKPOINT_SECONDS, wait)
    model.load_state_dict(run.best, strict=False)
    model.eval()
    return history


def epoch_order(
    count: int, lengths: Sequence[int] | None, schedule: Schedule, epoch: int
) -> list[int]:
    draw = random.Random(f"{schedule.seed} {epoch}")
    order = draw.sample(range(count), count)
    if lengths is None:
        return order
    size = max(_SHORTEST_RUN, schedule.batch_size // _RUNS_PER_BATCH)
    runs = list(batched(sorted(order, key=lengths.__getitem__), size))
    return [i for run in draw.sample(runs, len(runs)) for i in run]


def _dealt(batch: list[int], lengths: Sequence[int], hands: int) -> list[int]:
    """In an order in which every nth example makes as many tokens as any other such share."""
    totals, order = [0] * hands, []
    for turn in batched(sorted(batch, key=lambda i: -lengths[i]), hands):
        emptiest_first = sorted(range(len(turn)), key=totals.__getitem__)
        for hand, i in sorted(zip(emptiest_first, turn, strict=True)):
            totals[hand] += lengths[i]
            order.append(i)
    return order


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

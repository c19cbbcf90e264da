"""The pipeline in several processes, which all send their encoders' work to this one.

One Python thread cannot keep a GPU busy: retrieval, shortlists and tokenising take longer than
the models do there.
"""

import logging
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from typing import Any, NamedTuple, cast

from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.garbage import collect_seldom
from fever_pipeline.formats.fields import Row
from fever_pipeline.models.remote import EncoderHost, RemoteRuntime
from fever_pipeline.models.runtime import Runtime, usable_cores
from fever_pipeline.pipeline.choices import Choices
from fever_pipeline.pipeline.stage_chain import StageChain

Work = Callable[[StageChain, Iterable[Any]], Iterable[Row]]

_ITEMS_PER_TASK = 64
# Each holds about half a gigabyte.
_MOST_WORKERS = 8


class _Finished(NamedTuple):
    rows: list[Row]
    error: str = ""


def suited_workers(choices: Choices) -> int:
    """How many to start unasked. On a CPU the encoders keep every core busy by themselves."""
    is_hgrga = choices.verifier == "hgrga" and choices.second_look is None
    is_shipped = is_hgrga and not choices.wiki and not choices.runs_users_code
    if not is_shipped or Runtime(choices.device).torch_device() != "cuda":
        return 0
    return min(usable_cores(), _MOST_WORKERS)


def check_spreadable(choices: Choices) -> None:
    if choices.wiki:
        raise FeverError(
            "Workers would multiply a wiki's rate limit. Use --engine local without --workers, or "
            "an --index."
        )


def run_in_workers(
    items: Iterable[Any], choices: Choices, work: Work, count: int, runtime: Runtime | None = None
) -> Iterator[Row]:
    """Do the `work` on batches of `items`, and yield its rows in order."""
    check_spreadable(choices)
    host = EncoderHost(runtime or Runtime(choices.device, choices.runtime))
    tasks = enumerate(batched(items, _ITEMS_PER_TASK))
    busy: dict[Connection, int] = {}
    finished: dict[int, list[Row]] = {}
    due = 0

    def hand_out(worker: Connection, task: tuple[int, list[Any]] | None) -> None:
        if task:
            busy[worker] = task[0]
            worker.send(task[1])

    with ExitStack() as cleanup:
        try:
            for _, task in zip(range(count), tasks, strict=False):
                hand_out(_start(choices, work, cleanup), task)
            while busy:
                messages = {each: each.recv() for each in cast(list[Connection], wait(list(busy)))}
                for worker, message in list(messages.items()):
                    if isinstance(message, _Finished):
                        if message.error:
                            raise FeverError(message.error)
                        finished[busy.pop(worker)] = messages.pop(worker).rows
                        hand_out(worker, next(tasks, None))
                host.answer(messages)
                while due in finished:
                    yield from finished.pop(due)
                    due += 1
        except (EOFError, ConnectionError) as error:
            raise FeverError(
                "A worker process ended early, perhaps for want of memory. Run the command again "
                "with fewer --workers."
            ) from error


def _start(choices: Choices, work: Work, cleanup: ExitStack) -> Connection:
    # Not forked: a copy of a process that uses CUDA or threads is unsafe.
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, choices, work), daemon=True)
    with _one_thread_each():
        process.start()
    theirs.close()
    cleanup.callback(process.join)
    cleanup.callback(process.kill)
    return ours


@contextmanager
def _one_thread_each() -> Iterator[None]:
    """A worker must inherit this: numpy counts its threads as soon as it is imported."""
    wanted = {"OMP_NUM_THREADS": "1", "TOKENIZERS_PARALLELISM": "false"}
    before = {name: os.environ[name] for name in wanted if name in os.environ}
    os.environ.update(wanted)
    try:
        yield
    finally:
        for name in wanted:
            del os.environ[name]
        os.environ.update(before)


def _serve(host: Connection, choices: Choices, work: Work) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The host ends its workers.
    collect_seldom()
    logging.basicConfig(format="%(message)s")
    with suppress(EOFError, ConnectionError):
        task = host.recv()
        try:
            chain = StageChain(choices, RemoteRuntime(choices.device, choices.runtime, host=host))
            while True:
                host.send(_Finished(list(work(chain, task))))
                task = host.recv()
        except (FeverError, OSError) as error:
            host.send(_Finished([], str(error)))

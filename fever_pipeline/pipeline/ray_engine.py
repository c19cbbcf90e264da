"""`fever run --engine ray`: the same pipeline on Ray Data's workers."""

import json
import logging
import os
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from typing import Any

from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.fields import Row
from fever_pipeline.pipeline.choices import Choices
from fever_pipeline.pipeline.stage_chain import StageChain
from fever_pipeline.pipeline.workers import Work, check_spreadable

_CLAIMS_PER_TASK = {"CPU": 16, "GPU": 256}
_WORKER_BYTES = 2 << 30


class _Worker:
    """Loads the models once. Rows travel as JSON text, which Arrow leaves as it is."""

    def __init__(self, choices: Choices, work: Work) -> None:
        self._choices, self._work = choices, work
        self._chain: Any = None

    def __call__(self, task: dict[str, str]) -> dict[str, str]:
        try:
            self._chain = self._chain or StageChain(self._choices)
            rows = list(self._work(self._chain, json.loads(task["items"])))
        except (FeverError, OSError) as error:
            return {"rows": "", "error": str(error)}
        return {"rows": json.dumps(rows), "error": ""}


def run_on_ray(
    items: Iterable[Any],
    choices: Choices,
    work: Work,
    address: str | None,
    workers: int | None,
) -> Iterator[Row]:
    """Do the `work` on batches of `items`, which are JSON values, and yield its rows in order."""
    check_spreadable(choices)
    with _cluster(address) as ray:
        resources = ray.cluster_resources()
        unit = "GPU" if resources.get("GPU") and choices.device in ("auto", "cuda") else "CPU"
        slots = int(resources.get(unit, 1))
        workers = min(workers or max(1, int(resources["memory"] // _WORKER_BYTES)), slots)
        tasks = [{"items": json.dumps(batch)} for batch in batched(items, _CLAIMS_PER_TASK[unit])]
        finished = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map(
            _Worker,
            fn_constructor_args=(_with_absolute_paths(choices), work),
            compute=ray.data.ActorPoolStrategy(size=min(workers, len(tasks))),
            num_cpus=1,
            num_gpus=int(unit == "GPU"),
            max_restarts=3,
            max_task_retries=3,
        )
        for task in finished.iter_batches(batch_size=1, prefetch_batches=0):
            if error := task["error"][0]:
                raise FeverError(f"On a Ray worker: {error}")
            yield from json.loads(task["rows"][0])


@contextmanager
def _cluster(address: str | None) -> Iterator[Any]:
    # Ray prints its warnings to standard output, where the rows may be going.
    with redirect_stdout(sys.stderr):
        ray = _connect(address)
        try:
            yield ray
        except ray.exceptions.RayError as error:
            cause = str(error).strip().splitlines()[-1]
            raise FeverError(
                f"Ray gave up ({cause}). Try fewer --workers, or --engine local."
            ) from error
        finally:
            ray.shutdown()


def _connect(address: str | None) -> Any:
    if not address:
        # Despite its name, this keeps a cluster on loopback on Linux too.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
        import ray._private.node
        import ray.data
    except ImportError as error:
        raise FeverError(
            'Ray is not installed. In the checkout, run `pip install ".[ray]"`.'
        ) from error
    try:
        with _without_api_server(ray._private.node.Node):
            # Ray counts Apple Silicon as a GPU, which would leave one worker on one core.
            gpus = 0 if sys.platform == "darwin" and not address else None
            ray.init(
                address or "local", num_gpus=gpus, logging_level=logging.ERROR, log_to_driver=False
            )
    except (ConnectionError, ValueError) as error:
        raise FeverError(f"No Ray cluster answers at {address}. Check --address.") from error
    # Bounded restarts are deprecated, but without them a claim that kills workers would loop.
    warnings.filterwarnings("ignore", message="`ray_remote_args`")
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = False
    return ray


@contextmanager
def _without_api_server(node_class: Any) -> Iterator[None]:
    """Even with the dashboard and usage statistics off, Ray's API server asks cloud metadata
    addresses where it runs. No setting stops it, and nothing here needs that server."""
    start = node_class.start_api_server
    node_class.start_api_server = lambda *_, **__: None
    try:
        yield
    finally:
        node_class.start_api_server = start


def _with_absolute_paths(choices: Choices) -> Choices:
    folders = {
        name: getattr(choices, name) for name in ("index", "selector", "verifier", "second_look")
    }
    found: dict[str, Any] = {
        name: Path(f).resolve() for name, f in folders.items() if f and Path(f).is_dir()
    }
    return replace(choices, **found)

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
from unittest import mock

from fever_pipeline.cli.options import PipelineFlags
from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Claim
from fever_pipeline.formats.record_json import Row, result_json

_CLAIMS_PER_TASK = {"CPU": 16, "GPU": 256}
_WORKER_BYTES = 2 << 30


class _Worker:
    """Loads the models once. Rows travel as JSON text, which Arrow leaves as it is."""

    def __init__(self, flags: PipelineFlags, explain: bool, min_confidence: float | None) -> None:
        self._flags, self._explain, self._min_confidence = flags, explain, min_confidence
        self._pipeline: Any = None

    def __call__(self, task: dict[str, str]) -> dict[str, str]:
        try:
            self._pipeline = self._pipeline or self._flags.pipeline()
            claims = [Claim(*fields) for fields in json.loads(task["claims"])]
            results = self._pipeline.run(claims, explain=self._explain)
            rows = [result_json(result, self._min_confidence) for result in results]
        except (FeverError, OSError) as error:
            return {"rows": "", "error": str(error)}
        return {"rows": json.dumps(rows), "error": ""}


def run_on_ray(
    claims: Iterable[Claim],
    flags: PipelineFlags,
    explain: bool,
    min_confidence: float | None,
    address: str | None,
    workers: int | None,
) -> Iterator[Row]:
    if flags.wiki:
        raise FeverError(
            "Workers would multiply a wiki's rate limit. Use --engine local, or an --index."
        )
    with _cluster(address) as ray:
        resources = ray.cluster_resources()
        unit = "GPU" if resources.get("GPU") and flags.device in ("auto", "cuda") else "CPU"
        slots = int(resources.get(unit, 1))
        workers = min(workers or max(1, int(resources["memory"] // _WORKER_BYTES)), slots)
        tasks = [
            {"claims": json.dumps([[claim.id, claim.text] for claim in batch])}
            for batch in batched(claims, _CLAIMS_PER_TASK[unit])
        ]
        finished = ray.data.from_items(tasks, override_num_blocks=len(tasks)).map(
            _Worker,
            fn_constructor_args=(_with_absolute_paths(flags), explain, min_confidence),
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
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        # Despite its name, this keeps a cluster on loopback on Linux too.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    try:
        import ray
        import ray.data
    except ImportError as error:
        raise FeverError(
            'Ray is not installed. In the checkout, run `pip install ".[ray]"`.'
        ) from error
    try:
        # Even with the dashboard and usage statistics off, Ray's API server asks cloud metadata
        # addresses where it runs. No setting stops it, and nothing here needs that server.
        with mock.patch("ray._private.node.Node.start_api_server"):
            ray.init(address or "local", logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError) as error:
        raise FeverError(f"No Ray cluster answers at {address}. Check --address.") from error
    # Bounded restarts are deprecated, but without them a claim that kills workers would loop.
    warnings.filterwarnings("ignore", message="`ray_remote_args`")
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    context = ray.data.DataContext.get_current()
    context.execution_options.preserve_order = True
    context.enable_progress_bars = False
    return ray


def _with_absolute_paths(flags: PipelineFlags) -> PipelineFlags:
    def absolute(choice: str) -> str:
        return str(Path(choice).resolve()) if Path(choice).is_dir() else choice

    index = flags.index and flags.index.resolve()
    return replace(
        flags, index=index, selector=absolute(flags.selector), verifier=absolute(flags.verifier)
    )

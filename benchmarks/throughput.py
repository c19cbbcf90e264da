"""What the pipeline can carry when its encoders cost nothing: the most that a GPU could give."""

import json
import time
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
import typer
from numpy.typing import NDArray

from benchmarks.harness import WORK, Slice, Work, read, slice_index
from fever_pipeline.cli.options import PipelineFlags
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.folder import Tensors
from fever_pipeline.models.runtime import Runtime, usable_cores
from fever_pipeline.models.spec import EncoderSpec, NodeTokens
from fever_pipeline.pipeline import rows
from fever_pipeline.pipeline.workers import run_in_workers

_WARM_UP_CLAIMS = 256


class StandIn(Encoder):
    """Its vectors are zeros, so no claim is settled early: each takes every step there is."""

    def __init__(self, width: int) -> None:
        self.width = width

    def encode_nodes(self, sequences: Sequence[NodeTokens]) -> list[NDArray[Any]]:
        counts = (
            max(each.nodes, default=0) + 1 + len(each.ids) * each.with_tokens for each in sequences
        )
        return [np.zeros((count, self.width), np.float32) for count in counts]


class StandInRuntime(Runtime):
    def load(self, spec: EncoderSpec, changes: Tensors, all_tokens: bool = False) -> Encoder:
        return StandIn(json.loads((spec.folder() / "config.json").read_bytes())["hidden_size"])


def main(
    data: Slice,
    work: Work = WORK,
    workers: Annotated[list[int] | None, typer.Option(help="May be repeated.")] = None,
) -> None:
    claims = [(row["id"], row["claim"], "") for row in read(data / "dev_report.jsonl")]
    settings = PipelineFlags(slice_index(data, work), device="cpu", no_cache=True).choices()
    run = partial(rows.run, explain=False, min_confidence=None)
    for count in workers or sorted({1, usable_cores()}):
        started = time.perf_counter()
        done = run_in_workers(claims, settings, run, count, StandInRuntime("cpu"))
        times = [time.perf_counter() - started for _ in done]
        steady = (len(times) - _WARM_UP_CLAIMS) / (times[-1] - times[_WARM_UP_CLAIMS - 1])
        print(
            f"{count} workers: {steady:.0f} claims/s once running, "
            f"{len(times) / times[-1]:.0f} with start-up",
            flush=True,
        )


if __name__ == "__main__":
    typer.run(main)

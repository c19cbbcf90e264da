"""What the benchmarks share: the slice's files, and running and timing whole processes."""

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from typer import Option

from fever_pipeline import build_index
from fever_pipeline.corpus.index import MANIFEST
from fever_pipeline.formats.claim_file import ReadOptions
from fever_pipeline.formats.decoding import read_bytes
from fever_pipeline.scoring.comparison import bootstrap_interval
from fever_pipeline.scoring.figures import calibration_table
from fever_pipeline.scoring.matching import outcomes, read_gold
from fever_pipeline.scoring.prediction import Outcome

Slice = Annotated[Path, Option("--slice", envvar="FEVER_SLICE", help="The slice's folder.")]
Work = Annotated[Path, Option(help="For indexes and outputs.")]
WORK = Path("data/downloads/benchmarks")
FEVER = [sys.executable, "-m", "fever_pipeline"]


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_gb: float


def measure(command: Sequence[object], **environment: str) -> Usage:
    """Run a whole process. Its peak memory counts the pages of mapped files too."""
    started = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.DEVNULL, env=os.environ | environment
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"Failed: {' '.join(map(str, command))}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(
        time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e9
    )


def fever(*arguments: object, **environment: str) -> Usage:
    return measure([*FEVER, *arguments], **environment)


@contextmanager
def served(*flags: str) -> Iterator[tuple[str, int]]:
    """The address and process id of a `fever serve` on loopback, with the cache off."""
    command = [*FEVER, "serve", "--port", "0", "--no-cache", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            assert server.stderr
            addresses = (re.search(r"http://\S+", line) for line in server.stderr)
            yield next(filter(None, addresses))[0], server.pid
        finally:
            server.terminate()


def slice_index(data: Path, work: Path) -> Path:
    if not (work / "slice" / MANIFEST).exists():
        build_index(data / "wiki-pages.jsonl", work / "slice")
    return work / "slice"


def read(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in read_bytes(path).splitlines()]


def write(path: Path, rows: Iterable[Mapping[str, Any]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", encoding="utf-8") as lines:
        lines.writelines(json.dumps(row) + "\n" for row in rows)
    return path


def scored(predictions: Path, gold: Path) -> list[Outcome]:
    return outcomes(predictions, read_gold(gold, ReadOptions()))


def share(values: Iterable[float]) -> str:
    """A percentage, its 95% bootstrap interval, and the number of claims."""
    listed = list(values)
    low, high = bootstrap_interval(listed)
    mean = sum(listed) / len(listed)
    return f"{100 * mean:.2f} ({100 * low:.1f} to {100 * high:.1f}), n={len(listed)}"


def calibration_error(verdicts: Sequence[tuple[float, bool]]) -> str:
    """From each verdict's confidence and whether it is right."""
    sure = [is_right for confidence, is_right in verdicts if confidence >= 0.9]
    error = calibration_table(verdicts)["expected_error"]
    return f"calibration error {error:.3f}; right at 0.9 or more {share(sure) if sure else '-'}"

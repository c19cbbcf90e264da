"""What the commands that turn one file of rows into another share."""

from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from enum import StrEnum
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from fever_pipeline.cli.options import InputFlags, PipelineFlags
from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.fields import Row
from fever_pipeline.formats.output_fields import before_stage

if TYPE_CHECKING:
    from fever_pipeline.formats.claim_file import ClaimFile
    from fever_pipeline.pipeline.workers import Work

Source = Annotated[
    Path,
    Argument(
        metavar="FILE",
        help="JSON Lines, JSON, CSV, TSV, xlsx, parquet or text; - for standard input.",
    ),
]
Out = Annotated[
    Path,
    Option(
        metavar="FILE",
        help="Ending in .jsonl, .json, .csv, .tsv, .xlsx or .zip (a FEVER submission).",
    ),
]
Workers = Annotated[
    int | None, Option(min=1, help="Worker processes. [default: with a GPU, or on Ray, what fits]")
]
STANDARD_OUTPUT = Path("-")


class Engine(StrEnum):
    local = "local"
    ray = "ray"


@dataclass(frozen=True)
class EngineFlags:
    engine: Annotated[Engine, Option(help="ray spreads claims over a cluster.")] = Engine.local
    address: Annotated[
        str | None, Option(help="A Ray cluster; without it, one is started here.")
    ] = None
    workers: Workers = None

    def spread(
        self, work: "Work", flags: PipelineFlags
    ) -> Callable[[Iterable[Any]], Iterable[Row]]:
        """A function that does the work on items, here, in workers or on Ray."""
        if self.engine is Engine.ray:
            from fever_pipeline.pipeline.ray_engine import run_on_ray

            return lambda items: run_on_ray(
                items, flags.choices(), work, self.address, self.workers
            )
        if self.address:
            raise FeverError("--address is for Ray. Add --engine ray.")
        from fever_pipeline.pipeline.workers import run_in_workers, suited_workers

        if count := self.workers or suited_workers(flags.choices()):
            return lambda items: run_in_workers(items, flags.choices(), work, count)
        return lambda items: work(flags.chain(), items)


def process_file(
    command: str,
    source: Path,
    out: Path,
    flags: PipelineFlags,
    input_flags: InputFlags,
    parse: Callable[[Row], Any],
    work: Callable[[Iterator[Any]], Iterable[Row]],
) -> None:
    """Check the whole file, then stream it through `work` and write the rows with its fields."""
    from fever_pipeline.formats.claim_file import ClaimFile
    from fever_pipeline.formats.destinations import check_destinations

    check_destinations({"--out": out}, [source, *flags.inputs()])
    write_processed(command, ClaimFile(source, parse, input_flags.read_options()), out, work)


def write_processed(
    command: str,
    file: "ClaimFile[Any]",
    out: Path,
    work: Callable[[Iterator[Any]], Iterable[Row]],
    note: Callable[[Row, Any], None] | None = None,
) -> None:
    """`note` is told of each finished row, and of what was parsed of it."""
    from fever_pipeline.core.progress import progress
    from fever_pipeline.formats.output import write_rows

    stage = "retrieve" if command == "run" else command

    def rows() -> Generator[Row, None, None]:
        for_work, for_output = tee(file)
        additions = work(parsed for _, parsed in for_work)
        with progress(command, "answer" if command == "audit" else "claim", len(file)) as bar:
            for added, (row, parsed) in zip(additions, for_output, strict=True):
                first = {name: row[name] for name in ("id", "claim") if name in row}
                finished = first | before_stage(row, stage) | added
                if note:
                    note(finished, parsed)
                yield finished
                bar.update()

    with closing(rows()) as finished_rows:
        write_rows(out, finished_rows, list(file.columns), by_statement=command == "audit")

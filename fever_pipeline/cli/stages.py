"""`fever run`, and its three stages one at a time. Each one's output is the next one's input."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from enum import StrEnum
from itertools import tee
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from fever_pipeline.cli.options import Explain, InputFlags, MinConfidence, PipelineFlags
from fever_pipeline.formats.record_json import Row, evidence_json, result_json, verdict_json

Source = Annotated[
    Path,
    Argument(
        metavar="FILE", help="JSON Lines, JSON, CSV, TSV, xlsx or text; - for standard input."
    ),
]
Out = Annotated[
    Path,
    Option(
        metavar="FILE",
        help="Ending in .jsonl, .json, .csv, .tsv, .xlsx or .zip (a FEVER submission).",
    ),
]
_STANDARD_OUTPUT = Path("-")
_BATCH = 64
_OUTPUTS = (
    "predicted_pages",
    "predicted_evidence",
    "sentences",
    "predicted_label",
    "probabilities",
    "needs_review",
    "explanation",
)


class Engine(StrEnum):
    local = "local"
    ray = "ray"


def run(
    source: Source,
    *,
    out: Out = _STANDARD_OUTPUT,
    explain: Explain = False,
    min_confidence: MinConfidence = None,
    engine: Annotated[Engine, Option(help="ray spreads claims over a cluster.")] = Engine.local,
    address: Annotated[
        str | None, Option(help="A Ray cluster; without it, one is started here.")
    ] = None,
    workers: Annotated[
        int | None, Option(min=1, help="Ray workers. [default: one a GPU, or a core]")
    ] = None,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Check a file of claims: retrieve, select and verify."""
    from fever_pipeline.core.errors import FeverError
    from fever_pipeline.formats import parsers

    if engine is Engine.local and (address or workers):
        raise FeverError("--address and --workers are for Ray. Add --engine ray.")

    def work(claims: Iterator[Any]) -> Iterable[Row]:
        if engine is Engine.ray:
            from fever_pipeline.pipeline.ray_engine import run_on_ray

            return run_on_ray(claims, flags, explain, min_confidence, address, workers)
        return (
            result_json(r, min_confidence) for r in flags.pipeline().run(claims, explain=explain)
        )

    _process("run", source, out, input_flags, parsers.claim, work, "predicted_pages")


def retrieve(
    source: Source, *, out: Out = _STANDARD_OUTPUT, flags: PipelineFlags, input_flags: InputFlags
) -> None:
    """Stage 1: add each claim's predicted_pages."""
    from fever_pipeline.core.batching import batched
    from fever_pipeline.formats import parsers

    def work(claims: Iterator[Any]) -> Iterator[Row]:
        pipeline = flags.pipeline()
        for batch in batched(claims, _BATCH):
            yield from ({"predicted_pages": pages} for pages in pipeline.retrieve(batch))

    _process("retrieve", source, out, input_flags, parsers.claim, work, "predicted_pages")


def select(
    source: Source, *, out: Out = _STANDARD_OUTPUT, flags: PipelineFlags, input_flags: InputFlags
) -> None:
    """Stage 2: add predicted_evidence and sentences to retrieve's output."""
    from fever_pipeline.formats import parsers

    def work(items: Iterator[Any]) -> Iterator[Row]:
        pipeline = flags.pipeline()
        for claims, pages in _columns(items):
            yield from map(evidence_json, pipeline.select(claims, pages))

    _process("select", source, out, input_flags, parsers.with_pages, work, "predicted_evidence")


def verify(
    source: Source,
    *,
    out: Out = _STANDARD_OUTPUT,
    explain: Explain = False,
    min_confidence: MinConfidence = None,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Stage 3: add predicted_label and probabilities to select's output or your own sentences."""
    from fever_pipeline.formats import parsers

    def work(items: Iterator[Any]) -> Iterator[Row]:
        pipeline = flags.pipeline()
        for claims, evidence in _columns(items):
            for verdict in pipeline.verify(claims, evidence, explain=explain):
                yield verdict_json(verdict, min_confidence)

    _process("verify", source, out, input_flags, parsers.with_sentences, work, "predicted_label")


def _columns(items: Iterator[Any]) -> Iterator[tuple[Sequence[Any], ...]]:
    from fever_pipeline.core.batching import batched

    return (tuple(zip(*batch, strict=True)) for batch in batched(items, _BATCH))


def _process(
    name: str,
    source: Path,
    out: Path,
    input_flags: InputFlags,
    parse: Callable[[Row], Any],
    work: Callable[[Iterator[Any]], Iterable[Row]],
    first_output: str,
) -> None:
    """Check the whole file, then stream it through `work`. What an earlier run left of this stage's
    output and later ones' is dropped."""
    from fever_pipeline.core.progress import progress
    from fever_pipeline.formats.claim_file import ClaimFile
    from fever_pipeline.formats.output import check_destination, write_rows

    check_destination(out, [source])
    file = ClaimFile(source, parse, input_flags.read_options())
    stale = _OUTPUTS[_OUTPUTS.index(first_output) :]

    def rows() -> Generator[Row, None, None]:
        for_work, for_output = tee(file)
        additions = work(parsed for _, parsed in for_work)
        with progress(name, "claim", len(file)) as bar:
            for added, (row, _) in zip(additions, for_output, strict=True):
                kept = {key: value for key, value in row.items() if key not in stale}
                yield {"id": row["id"], "claim": row["claim"]} | kept | added
                bar.update()

    with closing(rows()) as finished:
        write_rows(out, finished, list(file.columns))

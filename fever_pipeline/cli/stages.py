"""`fever run`, and its three stages one at a time. Each one's output is the next one's input."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, Any

from typer import Option

from fever_pipeline.cli.files import STANDARD_OUTPUT, EngineFlags, Out, Source, process_file
from fever_pipeline.cli.options import Explain, InputFlags, MinConfidence, PipelineFlags
from fever_pipeline.formats.record_json import Row


def run(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    explain: Explain = False,
    min_confidence: MinConfidence = None,
    engine: EngineFlags,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Check a file of claims: retrieve, select and verify."""
    from fever_pipeline.formats import parsers
    from fever_pipeline.pipeline import rows

    work = engine.spread(partial(rows.run, explain=explain, min_confidence=min_confidence), flags)
    process_file(
        "run",
        source,
        out,
        input_flags,
        parsers.claim,
        lambda claims: work((c.id, c.text) for c in claims),
    )


def retrieve(
    source: Source, *, out: Out = STANDARD_OUTPUT, flags: PipelineFlags, input_flags: InputFlags
) -> None:
    """Stage 1: add each claim's predicted_pages."""
    from fever_pipeline.formats import parsers
    from fever_pipeline.pipeline import rows

    process_file(
        "retrieve",
        source,
        out,
        input_flags,
        parsers.claim,
        lambda claims: rows.retrieve(flags.pipeline(), claims),
    )


def select(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    oracle: Annotated[
        bool,
        Option("--oracle", help="Take a gold file's own evidence, to measure a verifier alone."),
    ] = False,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Stage 2: add predicted_evidence and sentences to retrieve's output."""
    from fever_pipeline.formats import parsers
    from fever_pipeline.pipeline import rows
    from fever_pipeline.scoring.parsers import gold_with_evidence

    parse = gold_with_evidence if oracle else parsers.with_pages
    work = rows.select_gold if oracle else rows.select
    process_file(
        "select", source, out, input_flags, parse, lambda items: work(flags.pipeline(), items)
    )


def verify(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    explain: Explain = False,
    min_confidence: MinConfidence = None,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Stage 3: add predicted_label and probabilities to select's output or your own sentences."""
    from fever_pipeline.formats import parsers
    from fever_pipeline.pipeline import rows

    def work(items: Iterator[Any]) -> Iterator[Row]:
        return rows.verify(flags.pipeline(), items, explain, min_confidence)

    process_file("verify", source, out, input_flags, parsers.with_sentences, work)

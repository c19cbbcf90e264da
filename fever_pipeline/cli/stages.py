"""`fever run`, and its three stages one at a time. Each one's output is the next one's input."""

from functools import partial
from typing import Annotated

from typer import Option

from fever_pipeline.cli.files import (
    STANDARD_OUTPUT,
    EngineFlags,
    Out,
    Source,
    Workers,
    process_file,
)
from fever_pipeline.cli.options import Explain, InputFlags, MinConfidence, PipelineFlags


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
        flags,
        input_flags,
        parsers.claim,
        lambda claims: work((c.id, c.text, c.setting.question) for c in claims),
    )


def retrieve(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    workers: Workers = None,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Stage 1: add each claim's predicted_pages."""
    from fever_pipeline.formats import parsers
    from fever_pipeline.pipeline import rows

    work = EngineFlags(workers=workers).spread(rows.retrieve, flags)
    process_file("retrieve", source, out, flags, input_flags, parsers.claim, work)


def select(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    oracle: Annotated[
        bool,
        Option("--oracle", help="Take a gold file's own evidence, to measure a verifier alone."),
    ] = False,
    workers: Workers = None,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Stage 2: add predicted_evidence and sentences to retrieve's output."""
    from fever_pipeline.formats import parsers
    from fever_pipeline.pipeline import rows
    from fever_pipeline.scoring.parsers import gold_with_evidence

    parse = gold_with_evidence if oracle else parsers.with_pages
    work = EngineFlags(workers=workers).spread(rows.select_gold if oracle else rows.select, flags)
    process_file("select", source, out, flags, input_flags, parse, work)


def verify(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    explain: Explain = False,
    min_confidence: MinConfidence = None,
    workers: Workers = None,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Stage 3: add predicted_label and probabilities to select's output or your own sentences."""
    from fever_pipeline.formats import parsers
    from fever_pipeline.pipeline import rows

    judge = partial(rows.verify, explain=explain, min_confidence=min_confidence)
    work = EngineFlags(workers=workers).spread(judge, flags)
    process_file("verify", source, out, flags, input_flags, parsers.with_sentences, work)

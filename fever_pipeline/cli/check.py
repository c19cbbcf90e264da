"""`fever check`: verdicts for a person."""

import json
import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from fever_pipeline.cli.options import (
    FAIL_ON_STATUS,
    AsJson,
    Explain,
    FailOn,
    Html,
    MinConfidence,
    PipelineFlags,
    Threshold,
    failing_labels,
)
from fever_pipeline.core.errors import FeverError

_BAR_FROM = 20


def check(
    claims: Annotated[
        list[str] | None, Argument(metavar="CLAIM...", help="Each in quotation marks.")
    ] = None,
    *,
    text: Annotated[
        Path | None,
        Option(metavar="FILE", help="Check an article sentence by sentence; - for standard input."),
    ] = None,
    as_json: AsJson = False,
    html: Html = None,
    explain: Explain = False,
    min_confidence: MinConfidence = None,
    context: Annotated[
        list[Path] | None,
        Option(metavar="PATH...", help="Check against these files or folders, with no index."),
    ] = None,
    threshold: Threshold = None,
    fail_on: FailOn = None,
    flags: PipelineFlags,
) -> None:
    """Check claims or a text, and print each verdict with its evidence."""
    from fever_pipeline.core.progress import progress
    from fever_pipeline.corpus.context import ContextPages
    from fever_pipeline.formats.decoding import decode, file_name, read_bytes
    from fever_pipeline.formats.output import check_destination
    from fever_pipeline.pipeline import review
    from fever_pipeline.report import terminal
    from fever_pipeline.report.findings import CONTEXT_NAME, Findings

    if context and claims:  # In `--context a b`, all but the first path arrive as arguments.
        paths = [each for each in claims if text or os.path.exists(each)]  # noqa: PTH110 (any length)
        context, claims = [*context, *map(Path, paths)], [c for c in claims if c not in paths]
    if bool(claims) == bool(text):
        raise FeverError(
            'Give claims or --text FILE, and not both: fever check "Paris is in France."'
        )
    if threshold is not None and not text:
        raise FeverError("--threshold is for a text's statements. Add --text, or leave it out.")
    failing = failing_labels(fail_on)
    if html:
        check_destination(html, [text, *(context or ())])
    if text:
        from fever_pipeline.pipeline import texts

        written = decode(read_bytes(text), file_name(text))
        pieces = texts.pieces(written)
        claims = texts.claims_of(pieces)
    assert claims

    pipeline = flags.pipeline()
    sources = ContextPages(context) if context else None
    explained = explain or bool(html and pipeline.can_explain)
    checked = review.results(pipeline, claims, explained, sources)
    results = list(
        progress("check", "claim", len(claims), len(claims) >= _BAR_FROM, iterable=checked)
    )
    corpus = CONTEXT_NAME if context else pipeline.corpus_name
    findings = Findings(results, corpus, min_confidence)
    if text:
        whole = texts.text_result(written, pieces, results, threshold)
        findings = Findings.of_text(written, whole, corpus, min_confidence)
    if html:
        from fever_pipeline.core.storage import write_text
        from fever_pipeline.report.pages import check_page

        passages = review.passages(pipeline, results, sources)
        write_text(html, check_page(replace(findings, passages=passages)))
    if as_json:
        for row in findings.rows():
            print(json.dumps(row))
    else:
        print(terminal.findings_text(findings, explain))
    if any(result.verdict.label in failing for result in findings.results):
        raise Exit(FAIL_ON_STATUS)

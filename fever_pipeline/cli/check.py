"""`fever check`: verdicts for a person."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from fever_pipeline.cli.options import AsJson, Explain, Html, MinConfidence, PipelineFlags
from fever_pipeline.core.errors import FeverError

FAIL_ON_STATUS = 1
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
    fail_on: Annotated[
        list[str] | None,
        Option(
            metavar="LABEL",
            help="Exit with status 1 on this verdict: refutes, nei or supports. May be repeated.",
        ),
    ] = None,
    flags: PipelineFlags,
) -> None:
    """Check claims or a text, and print each verdict with its evidence."""
    from fever_pipeline.core.progress import progress
    from fever_pipeline.formats.decoding import decode, file_name, read_bytes
    from fever_pipeline.formats.fields import RowError, parse_label
    from fever_pipeline.formats.output import check_destination
    from fever_pipeline.report import terminal
    from fever_pipeline.report.findings import Findings
    from fever_pipeline.text import statements

    if bool(claims) == bool(text):
        raise FeverError(
            'Give claims or --text FILE, and not both: fever check "Paris is in France."'
        )
    try:
        failing = {parse_label(label, "--fail-on") for label in fail_on or ()}
    except RowError as error:
        raise FeverError(str(error)) from error
    if html:
        check_destination(html, [text])
    pieces = statements.pieces(decode(read_bytes(text), file_name(text))) if text else None
    if pieces is not None:
        claims = statements.claims_of(pieces)
    assert claims

    pipeline = flags.pipeline()
    checked = pipeline.run(claims, explain=explain or bool(html and pipeline.can_explain))
    results = list(
        progress("check", "claim", len(claims), len(claims) >= _BAR_FROM, iterable=checked)
    )
    findings = Findings(results, pipeline.corpus_name, min_confidence, pieces)
    if html:
        from fever_pipeline.core.storage import write_text
        from fever_pipeline.report.pages import check_page

        write_text(html, check_page(findings))
    if as_json:
        for row in findings.rows():
            print(json.dumps(row))
    else:
        print(terminal.findings_text(findings, explain))
    if any(result.verdict.label in failing for result in results):
        raise Exit(FAIL_ON_STATUS)

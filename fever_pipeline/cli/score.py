"""`fever score`."""

import json
import logging
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fever_pipeline.cli.options import AsJson, Html, InputFlags


@dataclass(frozen=True)
class ScoreFlags:
    predictions: Annotated[
        Path, Argument(metavar="FILE", help="The output of run or one of its stages, or of audit.")
    ]
    gold: Annotated[Path, Option(metavar="FILE", help="The labelled claims or answers.")]
    against: Annotated[
        Path | None, Option(metavar="FILE", help="Another run, to compare row by row.")
    ] = None
    as_json: AsJson = False
    html: Html = None
    errors: Annotated[
        Path | None, Option(metavar="FILE", help="Also write every error, as JSON Lines.")
    ] = None
    index: Annotated[
        Path | None, Option(metavar="DIR", help="The run's corpus, to quote the gold sentences.")
    ] = None
    false_alarms: Annotated[
        float, Option(min=0, max=1, help="For an audit: find the --max-risk that gives this share.")
    ] = 0.1


def score(*, flags: ScoreFlags, input_flags: InputFlags) -> None:
    """Score claims as FEVER's official scorer does, or an audit by your own labels."""
    from fever_pipeline.formats.destinations import check_destinations
    from fever_pipeline.scoring.matching import is_about_answers

    inputs = [flags.predictions, flags.gold, flags.against, flags.index]
    check_destinations({"--html": flags.html, "--errors": flags.errors}, inputs)
    report = _answers if is_about_answers(flags.predictions, flags.gold) else _claims
    print(report(flags, input_flags))


def _claims(flags: ScoreFlags, input_flags: InputFlags) -> str:
    from fever_pipeline.report.score_text import score_text
    from fever_pipeline.scoring.comparison import compare
    from fever_pipeline.scoring.figures import figures
    from fever_pipeline.scoring.matching import outcomes, read_gold

    golds = read_gold(flags.gold, input_flags.read_options())
    ours = outcomes(flags.predictions, golds)
    theirs = outcomes(flags.against, golds) if flags.against else None
    result = figures(ours)
    if theirs:
        result["against"] = compare(ours, theirs)
    if flags.html or flags.errors:
        from fever_pipeline.core.storage import write_text
        from fever_pipeline.corpus.index import Index
        from fever_pipeline.report.score_page import case_json, cases, run_names, score_page

        found, corpus = cases(ours, theirs), Index(flags.index) if flags.index else None
        if flags.html:
            names = run_names(flags.predictions, flags.against)
            write_text(flags.html, score_page(result, found, corpus, *names))
        if flags.errors:
            write_text(
                flags.errors, "".join(json.dumps(case_json(c, corpus)) + "\n" for c in found)
            )
    for note in result["notes"]:
        logging.getLogger(__name__).warning(note)
    return json.dumps(result, indent=2) if flags.as_json else score_text(result)


def _answers(flags: ScoreFlags, input_flags: InputFlags) -> str:
    from fever_pipeline.core.storage import write_text
    from fever_pipeline.report.answer_score_page import answer_score_page, mistakes
    from fever_pipeline.report.audit_text import answer_score_text
    from fever_pipeline.scoring.answer_figures import answer_figures, with_labels
    from fever_pipeline.scoring.audit_summary import changes
    from fever_pipeline.scoring.audits import read_audit

    audit = read_audit(flags.predictions)
    judged = with_labels(audit, flags.gold, input_flags.read_options())
    result = answer_figures(judged, flags.false_alarms)
    if flags.against:
        result["against"] = changes(audit, read_audit(flags.against))
    if flags.html:
        write_text(flags.html, answer_score_page(result, judged, flags.predictions.name))
    if flags.errors:
        write_text(flags.errors, "".join(json.dumps(each) + "\n" for each in mistakes(judged)))
    return json.dumps(result, indent=2) if flags.as_json else answer_score_text(result)

"""`fever score`."""

import json
import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fever_pipeline.cli.options import AsJson, Html, InputFlags


def score(
    predictions: Annotated[
        Path, Argument(metavar="FILE", help="The output of run, retrieve, select or verify.")
    ],
    *,
    gold: Annotated[Path, Option(metavar="FILE", help="The labelled claims.")],
    against: Annotated[
        Path | None, Option(metavar="FILE", help="Another run, to compare claim by claim.")
    ] = None,
    as_json: AsJson = False,
    html: Html = None,
    errors: Annotated[
        Path | None, Option(metavar="FILE", help="Also write every error, as JSON Lines.")
    ] = None,
    index: Annotated[
        Path | None, Option(metavar="DIR", help="The run's corpus, to quote the gold sentences.")
    ] = None,
    input_flags: InputFlags,
) -> None:
    """Score predictions as FEVER's official scorer does, and break the result down."""
    from fever_pipeline.formats.output import check_destination
    from fever_pipeline.report.score_text import score_text
    from fever_pipeline.scoring.comparison import compare
    from fever_pipeline.scoring.figures import figures
    from fever_pipeline.scoring.matching import outcomes, read_gold

    for out in filter(None, [html, errors]):
        check_destination(out, [predictions, gold, against])
    golds = read_gold(gold, input_flags.read_options())
    ours = outcomes(predictions, golds)
    theirs = outcomes(against, golds) if against else None
    result = figures(ours)
    if theirs:
        result["against"] = compare(ours, theirs)
    if html or errors:
        from fever_pipeline.core.storage import write_text
        from fever_pipeline.corpus.index import Index
        from fever_pipeline.report.score_page import case_json, cases, score_page

        found, corpus = cases(ours, theirs), Index(index) if index else None
        if html:
            other_name = against.name if against else None
            write_text(html, score_page(result, found, corpus, predictions.name, other_name))
        if errors:
            write_text(errors, "".join(json.dumps(case_json(c, corpus)) + "\n" for c in found))
    for note in result["notes"]:
        logging.getLogger(__name__).warning(note)
    print(json.dumps(result, indent=2) if as_json else score_text(result))

"""`fever audit`: answers against the contexts that they were written from."""

from collections.abc import Iterator
from functools import partial
from itertools import tee
from typing import Any

from typer import Exit

from fever_pipeline.cli.files import STANDARD_OUTPUT, EngineFlags, Out, Source, process_file
from fever_pipeline.cli.options import (
    FAIL_ON_STATUS,
    FailOn,
    Html,
    InputFlags,
    PipelineFlags,
    Threshold,
    failing_labels,
)
from fever_pipeline.formats.record_json import Row


def audit(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    threshold: Threshold = None,
    fail_on: FailOn = None,
    html: Html = None,
    engine: EngineFlags,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Check each row's `answer` against its `context`, statement by statement.

    RAGAS's columns, `response` and `retrieved_contexts`, work too.
    """
    from fever_pipeline.core.storage import write_text
    from fever_pipeline.formats.answers import ANSWER_COLUMNS, answer
    from fever_pipeline.formats.output import check_destination
    from fever_pipeline.pipeline import rows
    from fever_pipeline.report.pages import audit_page

    failing = failing_labels(fail_on)
    if html:
        check_destination(html, [source, out])
    spread = engine.spread(partial(rows.audit, threshold=threshold), flags)
    said: set[str | None] = set()
    reviewed: list[tuple[object, str, Row]] = []

    def work(items: Iterator[Any]) -> Iterator[Row]:
        for_work, for_page = tee(items)
        for row, (identifier, (text, _)) in zip(
            spread(each for _, each in for_work), for_page, strict=True
        ):
            # One answer may have statements of every label, and any of them can fail the run.
            said.update(each.get("predicted_label") for each in row["statements"])
            if html:
                reviewed.append((identifier, text, row))
            yield row

    process_file(
        "audit",
        source,
        out,
        input_flags,
        lambda row: (row["id"], answer(row)),
        work,
        ANSWER_COLUMNS,
    )
    if html:
        write_text(html, audit_page(reviewed))
    if failing & said:
        raise Exit(FAIL_ON_STATUS)

"""A checked text as the files that a person can save."""

import csv
import io
import json
from collections.abc import Iterator

from fever_pipeline.formats.output import inert
from fever_pipeline.formats.schema import TextFields
from fever_pipeline.report.evidence import shown_evidence
from fever_pipeline.report.findings import Findings, citation
from fever_pipeline.report.pages import check_page

_COLUMNS = (
    *("statement", "verdict", "confidence", "checked_as", "evidence", "source", "skipped"),
    *("wrong_words", "source_says"),
)


def downloads(findings: Findings) -> dict[str, str]:
    """Each file's text, by its suffix."""
    assert findings.whole
    table = io.StringIO()
    csv.writer(table).writerows(map(inert, row) for row in [_COLUMNS, *_rows(findings)])
    whole = {
        "text": findings.text,
        "corpus": findings.corpus,
        **TextFields.of_text(findings.whole).row(),
    }
    return {
        "html": check_page(findings),
        # Excel needs the byte-order mark to read UTF-8.
        "csv": "\ufeff" + table.getvalue(),
        "json": json.dumps(whole, indent=2, ensure_ascii=False) + "\n",
    }


def _rows(findings: Findings) -> Iterator[tuple[object, ...]]:
    for part, _ in findings.marked_text():
        if part.result is None:
            yield part.text, "unchecked" * part.unchecked, "", "", "", "", part.skipped, "", ""
            continue
        sentences = [each.sentence for each in shown_evidence(part.result)[0]]
        says = part.result.verdict.source_says
        yield (
            part.text,
            part.result.verdict.label,
            round(part.result.verdict.confidence, 3),
            part.result.claim.text,
            "\n".join(s.quote or s.text for s in sentences),
            "\n".join(f"{s.title} ({citation(s)})".strip() for s in sentences),
            "",
            "\n".join(findings.text[each.start : each.end] for each in part.spans),
            says.text if says else "",
        )

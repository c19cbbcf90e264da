"""`fever audit --html`: each answer's review, the riskiest first."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Answer, Outcome
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.corpus.context_items import Passage, context_items
from fever_pipeline.formats.fields import Row
from fever_pipeline.formats.schema import TextFields, if_present
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.pages import rendered
from fever_pipeline.scoring.audits import audited


class Reviewed(NamedTuple):
    """A row of the audit, and its `answer` unless the row is broken."""

    row: Row
    answer: Answer | None


def audit_page(
    answers: Sequence[Reviewed], threshold: float | None, max_risk: float | None
) -> Iterator[str]:
    """In pieces, since it holds every context."""
    counts = Counter(each.row["outcome"] for each in answers)
    ordered = sorted(answers, key=lambda e: (-audited(e.row).is_flagged, -(e.row["risk"] or 0)))

    def findings_of(row: Row, answer: Answer) -> Findings:
        context = ContextPages(answer.context or [])
        return Findings.of_text(
            answer.text,
            TextFields.model_validate({**row, "gaps": ()}).text_result(),
            is_of_context=True,
            passages={page.id: page for page in context.pages},
            threshold=threshold,
            max_risk=max_risk,
            scope=f"a{digest(str(row['id']), answer.text, context.fingerprint)[:10]}-",
        )

    return rendered(
        "audit.html",
        answers=ordered,
        counts={outcome: counts[outcome] for outcome in Outcome},
        threshold=threshold,
        max_risk=max_risk,
        findings_of=findings_of,
        unlabelled=_unlabelled,
    )


def _unlabelled(row: Row, answer: Answer) -> str:
    """The row that the page adds a label to. It holds only strings, which a script cannot round."""
    items = (each for each in context_items(answer.context or []) if isinstance(each, Passage))
    fields = {
        "id": str(row["id"]),
        "question": answer.question,
        "answer": answer.text,
        "context": [{**if_present(**each._asdict()), "text": each.text} for each in items],
        "checked_against": row["checked_against"],
    }
    return json.dumps(fields, ensure_ascii=False)

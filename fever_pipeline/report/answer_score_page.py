"""`fever score --html` for an audit: the figures, the curve and the mistakes."""

from collections.abc import Sequence

from fever_pipeline.formats.fields import Row
from fever_pipeline.report.audit_text import problem_text, threshold_advice, threshold_table
from fever_pipeline.report.pages import render
from fever_pipeline.scoring.answer_figures import HEADLINE, Judged
from fever_pipeline.scoring.figures import Figures

_SHOWN_OF_A_KIND = 300
_KINDS = ("false alarm", "missed")


def mistakes(judged: Sequence[Judged]) -> list[Row]:
    """The surest first."""
    wrong = [each for each in judged if each.is_mistake]
    return [
        {
            "id": audit.id,
            "mistake": _KINDS[not label.is_faithful],
            "outcome": audit.outcome,
            "risk": audit.risk,
            "answer": audit.opening,
            "problems": list(map(problem_text, audit.problems)),
        }
        for audit, label in sorted(
            wrong, key=lambda e: -abs(e.audit.rank - (not e.label.is_faithful))
        )
    ]


def answer_score_page(figures: Figures, judged: Sequence[Judged], name: str) -> str:
    found = mistakes(judged)
    return render(
        "answer_score.html",
        name=name,
        figures=figures,
        headline=[each for each in HEADLINE if figures[each] is not None],
        table=threshold_table(figures),
        advice=threshold_advice(figures),
        mistakes={kind: [each for each in found if each["mistake"] == kind] for kind in _KINDS},
        most=_SHOWN_OF_A_KIND,
    )

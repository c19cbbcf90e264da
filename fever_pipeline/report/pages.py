"""Self-contained HTML pages. Everything that a user or a corpus wrote is escaped."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fever_pipeline.core.records import LABELS, Answer, Outcome
from fever_pipeline.formats.fields import Row
from fever_pipeline.report.evidence import is_routing_flat, shown_evidence, surroundings
from fever_pipeline.report.findings import MARKS, Findings, citation, percent
from fever_pipeline.report.links import line_anchor, served_link, source_link
from fever_pipeline.report.marking import claim_pieces, row_pieces, source_words
from fever_pipeline.scoring.audits import audited
from fever_pipeline.text.normal_forms import whole_characters

_TEMPLATES = Path(__file__).parent / "templates"


class _Script(NamedTuple):
    """A page's policy lets only the script with this `hash` run."""

    code: str
    hash: str


@cache
def _script(*names: str) -> _Script:
    code = "".join((_TEMPLATES / name).read_text(encoding="utf-8") for name in ("page.js", *names))
    return _Script(code, b64encode(hashlib.sha256(code.encode()).digest()).decode())


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    helpers: list[Any] = [citation, is_routing_flat, shown_evidence, surroundings]
    helpers += [line_anchor, served_link, source_link, claim_pieces, row_pieces, source_words]
    environment.globals |= {"marks": MARKS, "labels": LABELS, "script_of": _script}
    environment.globals |= {helper.__name__: helper for helper in helpers}
    environment.filters |= {"percent": percent}
    return environment


def render(template: str, **values: Any) -> str:
    return whole_characters(_environment().get_template(template).render(**values))


def fragment(macro: str, *arguments: Any) -> str:
    """One element of the review screen, which takes the place of the one with its id."""
    draw = getattr(_environment().get_template("review.html").module, macro)
    return whole_characters(str(draw(*arguments)).strip())


def check_page(findings: Findings) -> str:
    return render("check.html", findings=findings)


def audit_page(
    answers: Sequence[tuple[object, Answer | None, Row]],
    threshold: float | None,
    max_risk: float | None,
) -> str:
    """From each answer's id, the answer and its output row. The riskiest come first."""
    counts = Counter(row["outcome"] for _, _, row in answers)
    return render(
        "audit.html",
        answers=sorted(
            answers, key=lambda each: (-audited(each[2]).is_flagged, -(each[2]["risk"] or 0))
        ),
        summary=", ".join(f"{counts[outcome]} {outcome}" for outcome in Outcome),
        threshold=threshold,
        max_risk=max_risk,
    )

"""Self-contained HTML pages. Everything that a user or a corpus wrote is escaped."""

import hashlib
from base64 import b64encode
from collections import Counter
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fever_pipeline.core.records import LABELS, Label, Sentence
from fever_pipeline.corpus.pages import page_title
from fever_pipeline.formats.record_json import Row
from fever_pipeline.report.findings import MARKS, Findings, citation, percent
from fever_pipeline.report.score_text import headline_names, tables
from fever_pipeline.scoring.figures import Figures, evidence_obstacle
from fever_pipeline.scoring.prediction import Outcome

_AUDIT_EVIDENCE = 3
_TEMPLATES = Path(__file__).parent / "templates"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals |= {"marks": MARKS, "labels": LABELS, "citation": citation, "link": _link}
    environment.filters |= {"percent": percent, "deciding_first": _deciding_first}
    return environment


def _link(sentence: Sentence) -> str | None:
    """A source's address, at the revision or page that was read. Only the web and files qualify."""
    kind, _, number = sentence.place.partition(" ")
    if sentence.source.startswith(("https://", "http://")):
        separator = "&" if "?" in sentence.source else "?"
        is_pinned = kind == "revision" and number.isdecimal()
        return sentence.source + (f"{separator}oldid={number}" if is_pinned else "")
    # An index may be read on another system than it was made on. A share keeps its host.
    is_windows = PureWindowsPath(sentence.source).is_absolute()
    path = (PureWindowsPath if is_windows else PurePosixPath)(sentence.source)
    if path.is_absolute():
        address = quote(path.as_posix(), safe="/:", errors="replace")
        start = "file:" if address.startswith("//") else "file:///" if is_windows else "file://"
        return start + address + (f"#page={quote(number)}" if kind == "page" else "")
    return None


def render(template: str, **values: Any) -> str:
    page = _environment().get_template(template).render(**values)
    return page.encode(errors="replace").decode()


def check_page(findings: Findings) -> str:
    return render("check.html", findings=findings)


def audit_page(answers: Sequence[tuple[object, str, Row]]) -> str:
    """From each answer's id, text and output row. The worst come first."""
    order = [Label.REFUTES, Label.NOT_ENOUGH_INFO, Label.SUPPORTS]
    counts = Counter(row["predicted_label"] for _, _, row in answers)
    return render(
        "audit.html",
        answers=sorted(
            answers, key=lambda a: (order.index(a[2]["predicted_label"]), a[2]["supported_share"])
        ),
        summary=", ".join(f"{counts[label]} {label}" for label in order),
    )


def _deciding_first(sentences: list[Row]) -> list[Row]:
    return sorted(sentences, key=lambda sentence: -sentence.get("deciding", 0))[:_AUDIT_EVIDENCE]


def score_page(
    figures: Figures,
    ours: Sequence[Outcome],
    theirs: Sequence[Outcome] | None,
    name: str,
    other_name: str | None,
) -> str:
    with_evidence = evidence_obstacle(ours) is None
    others: Sequence[Outcome | None] = theirs or [None] * len(ours)
    cases = [
        _case(outcome, other, with_evidence) for outcome, other in zip(ours, others, strict=True)
    ]
    script = (_TEMPLATES / "errors.js").read_text(encoding="utf-8")
    return render(
        "score.html",
        name=name,
        other_name=other_name,
        figures=figures,
        headline=headline_names(figures),
        tables=tables(figures),
        cases=[case for case in cases if case["causes"]],
        script=script,
        script_hash=b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _case(outcome: Outcome, other: Outcome | None, with_evidence: bool) -> dict[str, Any]:
    gold, prediction = outcome.gold, outcome.prediction
    causes = list(filter(None, [outcome.error_cause(with_evidence)]))
    if (
        other
        and prediction.label
        and other.prediction.label
        and other.has_right_label != outcome.has_right_label
    ):
        causes.append(
            "only this run right" if outcome.has_right_label else "only the other run right"
        )
    texts = {(sentence.page, sentence.line): sentence.text for sentence in prediction.sentences}
    return {
        "id": str(gold.claim.id),
        "claim": gold.claim.text or prediction.claim.text,
        "causes": causes,
        "gold": gold.label,
        "groups": [
            " + ".join(f"{page_title(p)}, line {n}" for p, n in sorted(group))
            for group in gold.groups
        ],
        "predicted": (prediction.label or "no verdict")
        + (f" ({percent(prediction.confidence)})" if prediction.confidence else ""),
        "evidence": [
            f"{'[gold] ' * ((page, line) in gold.pointers)}{page_title(page)}, line {line}"
            + (f": {texts[page, line]}" if (page, line) in texts else "")
            for page, line in outcome.counted_evidence
        ],
        "other": other.prediction.label if other else None,
    }

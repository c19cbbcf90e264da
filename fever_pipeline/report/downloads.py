"""A checked text as the files that a person can save."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from dataclasses import asdict

from fever_pipeline.core.records import Result, Statement
from fever_pipeline.formats.fields import Row
from fever_pipeline.formats.output import inert
from fever_pipeline.formats.schema import TextFields, if_present
from fever_pipeline.report.evidence import shown_evidence
from fever_pipeline.report.findings import Findings, citation
from fever_pipeline.report.marks import Mark
from fever_pipeline.report.pages import check_page

_COLUMNS = (
    *("statement", "verdict", "confidence", "checked_as", "evidence", "source", "skipped"),
    *("wrong_words", "source_says", "mark", "note"),
)


def _table(findings: Findings) -> str:
    table = io.StringIO()
    writer = csv.DictWriter(table, _COLUMNS)
    writer.writeheader()
    for part, mark in zip(findings.statements, findings.own_marks, strict=True):
        cells = _cells(part, findings.text) | _said(mark)
        writer.writerow({name: inert(cell) for name, cell in cells.items()})
    return "\ufeff" + table.getvalue()  # Excel needs the byte-order mark to read UTF-8.


def _cells(part: Statement, text: str) -> Row:
    if part.result is None:
        verdict = "unchecked" * part.unchecked
        return {"statement": part.text, "verdict": verdict, "skipped": part.skipped}
    sentences = [each.sentence for each in shown_evidence(part.result)[0]]
    says = part.result.verdict.source_says
    return {
        "statement": part.text,
        "verdict": part.result.verdict.label,
        "confidence": round(part.result.verdict.confidence, 3),
        "checked_as": part.result.claim.text,
        "evidence": "\n".join(s.quote or s.text for s in sentences),
        "source": "\n".join(f"{s.title} ({citation(s)})".strip() for s in sentences),
        "wrong_words": "\n".join(text[each.start : each.end] for each in part.spans),
        "source_says": says.text if says else "",
    }


def _said(mark: Mark) -> Row:
    return if_present(mark=mark.verdict, note=mark.note)


def _json(findings: Findings) -> str:
    assert findings.whole
    whole = TextFields.of_text(findings.whole).row()
    for part, mark in zip(whole["statements"], findings.own_marks, strict=True):
        part |= _said(mark)
    named = {"text": findings.text, "corpus": findings.corpus, **whole}
    return json.dumps(named, indent=2, ensure_ascii=False) + "\n"


def _labels(findings: Findings) -> str:
    return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in _labelled(findings))


def _labelled(findings: Findings) -> Iterator[Row]:
    """An answer of one statement for each mark. A row for the whole text would vouch for
    statements that nobody has read."""
    for key, part, mark in zip(findings.keys, findings.statements, findings.own_marks, strict=True):
        if not (mark.verdict and (result := part.result)):
            continue
        setting = result.claim.setting
        known = setting.question, " > ".join(setting.headings), setting.lead_in, setting.before
        spans = result.verdict.spans if mark.verdict == "wrong" else ()
        yield {
            "id": key,
            "question": " ".join(filter(None, known)),
            "answer": result.claim.text,
            "context": _context(result, findings),
            "faithful": mark.verdict == "fine",
            **if_present(spans=list(map(asdict, spans)), note=mark.note),
            "checked_against": findings.corpus,
        }


def _context(result: Result, findings: Findings) -> list[Row]:
    """The whole passages that the evidence stands in."""
    items = []
    for page, title in {each.page: each.title for each in result.evidence}.items():
        read = [each.text for each in result.evidence if each.page == page]
        whole = findings.passages.get(page)
        lines = [line.text for line in whole.lines] if whole else read
        items.append({"title": title, "text": "\n\n".join(lines)})
    return items


DOWNLOADS: dict[str, Callable[[Findings], str]] = {
    "html": check_page,
    "csv": _table,
    "json": _json,
    "jsonl": _labels,
}

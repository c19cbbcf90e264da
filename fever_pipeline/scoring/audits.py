"""What is needed of an audit's rows to sum them up, score them and compare them."""

import json
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import CitationStatus, Label, Outcome, Span
from fever_pipeline.formats.decoding import file_name
from fever_pipeline.formats.fields import RawRow, Row
from fever_pipeline.formats.rows import read_rows

_FLAGGED = (Outcome.REFUTED, Outcome.UNSUPPORTED, Outcome.UNCHECKED)
_SHOWN_CHARACTERS = 300


class Problem(NamedTuple):
    """`kind` is a label, "unchecked" or a citation's status."""

    kind: str
    words: str
    source_says: str = ""


class Audited(NamedTuple):
    """`said` are its statements' labels, with NOT ENOUGH INFO for anything unchecked."""

    id: int | str
    outcome: Outcome
    risk: float | None
    spans: tuple[Span, ...]
    problems: tuple[Problem, ...]
    bad_citations: tuple[Problem, ...]
    said: frozenset[Label]
    opening: str

    @property
    def is_flagged(self) -> bool:
        return self.outcome in _FLAGGED

    @property
    def rank(self) -> float:
        """Its risk. One that could not be checked is flagged at any threshold, and a refusal at
        none."""
        return 1.0 if self.outcome is Outcome.UNCHECKED else self.risk or 0.0


class _Words(BaseModel):
    text: str


class _Citation(BaseModel):
    mark: str
    status: CitationStatus


class _Statement(BaseModel):
    start: int
    text: str
    predicted_label: Label | None = None
    spans: list[Span] = []
    source_says: _Words | None = None
    citations: list[_Citation] = []
    unchecked: bool = False


class _AuditRow(BaseModel):
    id: int | str
    outcome: Outcome
    risk: float | None = None
    error: str | None = None
    statements: list[_Statement]

    def audited(self) -> Audited:
        problems = [Problem(Outcome.UNCHECKED, self.error)] if self.error else []
        for each in self.statements:
            if each.unchecked:
                problems.append(Problem(Outcome.UNCHECKED, each.text[:_SHOWN_CHARACTERS]))
            elif each.predicted_label and each.spans:
                words = (each.text[s.start - each.start : s.end - each.start] for s in each.spans)
                says = each.source_says.text if each.source_says else ""
                problems.append(Problem(each.predicted_label, " ... ".join(words), says))
        said = {each.predicted_label for each in self.statements if each.predicted_label}
        if any(problem.kind == Outcome.UNCHECKED for problem in problems):
            said.add(Label.NOT_ENOUGH_INFO)
        citations = (citation for each in self.statements for citation in each.citations)
        return Audited(
            self.id,
            self.outcome,
            self.risk,
            tuple(span for each in self.statements for span in each.spans),
            tuple(problems),
            tuple(
                Problem(c.status, c.mark) for c in citations if c.status != CitationStatus.SUPPORTS
            ),
            frozenset(said),
            " ".join(each.text for each in self.statements[:8])[:_SHOWN_CHARACTERS],
        )


def audited(row: Row) -> Audited:
    return _AuditRow.model_validate(row).audited()


def read_audit(path: Path) -> list[Audited]:
    try:
        return [row.audited() for row in _rows(path)]
    except (ValidationError, KeyError, ValueError) as error:
        raise FeverError(
            f"{file_name(path)} is not the output of `fever audit`, or is from before rows had an "
            "`outcome`. Audit the answers again."
        ) from error


def _rows(path: Path) -> Iterator[_AuditRow]:
    if path.suffix == ".jsonl" and path.is_file() and _opens_as_written(path):
        # Most of such a file is evidence, which this way is never turned into objects.
        with path.open("rb") as lines:
            yield from (_AuditRow.model_validate_json(line) for line in lines if line.strip())
        return
    for _, group in groupby(read_rows(path, ("outcome",), allow_plain_lines=False), _id_of):
        rows = list(group)
        if rows[0].from_table:
            yield _of_table([each.fields for each in rows])
        else:
            yield from (_AuditRow.model_validate(each.fields) for each in rows)


def _opens_as_written(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(2) == b'{"'


def _id_of(row: RawRow) -> object:
    return row.fields["id"]


def _of_table(rows: list[Row]) -> _AuditRow:
    statements = [
        {
            "start": row["start"],
            "text": str(row["statement"]),
            "predicted_label": row["verdict"] if row["verdict"] in tuple(Label) else None,
            "spans": [
                dict(zip(("start", "end"), map(int, each.split(":")), strict=True))
                for each in row["wrong_spans"].split()
            ],
            "source_says": {"text": str(row["source_says"])},
            "unchecked": row["verdict"] == Outcome.UNCHECKED,
        }
        for row in rows
        if row["statement"] != ""
    ]
    own = {
        name: rows[0][name] for name in ("id", "outcome", "risk", "error") if rows[0][name] != ""
    }
    return _AuditRow.model_validate_json(json.dumps(own | {"statements": statements}))

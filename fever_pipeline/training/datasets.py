"""Files of labelled claims: FEVER's, whose evidence is retrieved, claims that bring theirs, and
answers with their context."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from fever_pipeline.core.records import LABELS, Answer, Claim, Label, Sentence, Span
from fever_pipeline.corpus.context import ContextPages
from fever_pipeline.formats import answers, parsers
from fever_pipeline.formats.answer_labels import AnswerLabel, answer_label
from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions, parse_cell
from fever_pipeline.formats.fields import Row, RowError, by_field_key, parse_label
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.scoring.parsers import gold
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.training.marked_answers import labelled_statements

RETRIEVED_SET, GIVEN_SET, ANSWERS_SET = "fever", "given", "answers"


@dataclass(frozen=True)
class Case:
    """A claim with its evidence. Any of `labels` is right.

    `deciding` says of each sentence whether it decides the claim, or None where that is unknown.
    With `take`, the evidence is a pool from which that many sentences are to be picked.
    With a `context`, the evidence is yet to be selected from that.
    `wrong` are the claim's wrong words and `source_says` the evidence's against them, if known.
    """

    claim: Claim
    labels: tuple[Label, ...]
    evidence: tuple[Sentence, ...]
    deciding: tuple[bool | None, ...]
    set_name: str = GIVEN_SET
    take: int | None = None
    context: ContextPages | None = field(default=None, compare=False)
    wrong: tuple[Span, ...] = ()
    source_says: str = ""

    @property
    def is_from_context(self) -> bool:
        return any(sentence.passage is not None for sentence in self.evidence)

    def only(self, kept: Iterable[int]) -> "Case":
        positions = list(kept)
        evidence = tuple(self.evidence[i] for i in positions)
        deciding = tuple(self.deciding[i] for i in positions)
        return replace(self, evidence=evidence, deciding=deciding, take=None)


Labelled = Gold | Case


class LabelledAnswer(NamedTuple):
    id: int | str
    answer: Answer
    label: AnswerLabel
    set_name: str

    def cases(self) -> list[Case]:
        context = ContextPages(self.answer.context or [])
        return [
            Case(
                Claim(self.id, text, setting),
                labels,
                (),
                (),
                self.set_name,
                None,
                context,
                wrong,
                says,
            )
            for text, setting, labels, wrong, says in labelled_statements(self.answer, self.label)
        ]


def set_name(row: Labelled) -> str:
    return row.set_name if isinstance(row, Case) else RETRIEVED_SET


def allowed_labels(row: Labelled) -> tuple[Label, ...]:
    return row.labels if isinstance(row, Case) else (row.label,)


def read_labelled(path: Path, options: ReadOptions) -> list[Labelled]:
    """An answer gives a claim for each of its statements."""
    rows: list[Labelled] = []
    for row in read_claims_and_answers(path, options):
        rows += row.cases() if isinstance(row, LabelledAnswer) else [row]
    return rows


def read_claims_and_answers(path: Path, options: ReadOptions) -> list[Labelled | LabelledAnswer]:
    header = (options.claim_column, *answers.ANSWER_COLUMNS)
    return [row for _, row in ClaimFile(path, _claim_or_answer, options, header)]


def _claim_or_answer(row: Row) -> Labelled | LabelledAnswer:
    fields = by_field_key(row)
    if "claim" in row or not fields.keys() & set(answers.ANSWER_COLUMNS):
        return _labelled(row)
    answer = answers.answer(row)
    label = answer_label(row, len(answer.text))
    name = str(fields.get("set") or fields.get("task") or ANSWERS_SET)
    return LabelledAnswer(row["id"], answer, label, name)


def _labelled(row: Row) -> Labelled:
    claim = parsers.claim(row)
    given = _given_evidence(row)
    if given is None:
        return gold(row)
    take = row.get("take") or None
    if take is not None and not re.fullmatch(r"[1-9][0-9]{0,3}", str(take)):
        raise RowError("`take` is not a number of sentences. Write one, such as 5.")
    return Case(
        replace(claim, text=tidy(claim.text)),
        _labels(row),
        tuple(sentence for sentence, _ in given),
        tuple(deciding for _, deciding in given),
        str(row.get("set") or GIVEN_SET),
        None if take is None else int(take),
    )


def _labels(row: Row) -> tuple[Label, ...]:
    named = parse_cell(row.get("labels") or row.get("label"))
    if not named:
        raise RowError("there is no `label` or `labels`. Label every claim to learn from.")
    labels = {
        parse_label(each, "label") for each in (named if isinstance(named, list) else [named])
    }
    return tuple(label for label in LABELS if label in labels)


def _given_evidence(row: Row) -> list[tuple[Sentence, bool | None]] | None:
    """None for a row that only points to pages, as FEVER's do, or has no evidence at all."""
    evidence = row.get("evidence")
    match evidence:
        case [[str(), *_], *_]:
            return [_evidence_item(item) for item in evidence]
        case [str(), *_] | str() if evidence:
            return [(sentence, None) for sentence in parsers.sentences(evidence)]
        case [[[*_], *_], *_]:
            return None
    if "sentences" in row or "labels" in row:
        return [(sentence, None) for sentence in parsers.sentences(row.get("sentences") or [])]
    return None


def _evidence_item(item: Any) -> tuple[Sentence, bool | None]:
    match item:
        case [str(title), int(line), str(text), 0 | 1 | None as deciding]:
            sentence = Sentence("", line, text, title=title)
            return sentence, None if deciding is None else bool(deciding)
    raise RowError("`evidence` is malformed. Write each item as [title, line, text, deciding].")

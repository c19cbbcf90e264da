"""Files of labelled claims: FEVER's, whose evidence is retrieved, and claims that bring theirs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fever_pipeline.core.records import LABELS, Claim, Label, Sentence
from fever_pipeline.formats import parsers
from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions, parse_cell
from fever_pipeline.formats.fields import RowError, parse_label
from fever_pipeline.formats.record_json import Row
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.scoring.parsers import gold
from fever_pipeline.text.normal_forms import tidy

RETRIEVED_SET, GIVEN_SET = "fever", "given"


@dataclass(frozen=True)
class Case:
    """A claim with its evidence. Any of `labels` is right.

    `deciding` says of each sentence whether it decides the claim, or None where that is unknown.
    With `take`, the evidence is a pool from which that many sentences are to be picked.
    """

    claim: Claim
    labels: tuple[Label, ...]
    evidence: tuple[Sentence, ...]
    deciding: tuple[bool | None, ...]
    set_name: str = GIVEN_SET
    take: int | None = None

    def only(self, kept: Iterable[int]) -> "Case":
        positions = list(kept)
        evidence = tuple(self.evidence[i] for i in positions)
        deciding = tuple(self.deciding[i] for i in positions)
        return Case(self.claim, self.labels, evidence, deciding, self.set_name)


Labelled = Gold | Case


def set_name(row: Labelled) -> str:
    return row.set_name if isinstance(row, Case) else RETRIEVED_SET


def allowed_labels(row: Labelled) -> tuple[Label, ...]:
    return row.labels if isinstance(row, Case) else (row.label,)


def read_labelled(path: Path, options: ReadOptions) -> list[Labelled]:
    return [row for _, row in ClaimFile(path, _labelled, options)]


def _labelled(row: Row) -> Labelled:
    claim = parsers.claim(row)
    given = _given_evidence(row)
    if given is None:
        return gold(row)
    take = row.get("take") or None
    if take is not None and not re.fullmatch(r"[1-9][0-9]{0,3}", str(take)):
        raise RowError("`take` is not a number of sentences. Write one, such as 5.")
    return Case(
        Claim(claim.id, tidy(claim.text)),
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

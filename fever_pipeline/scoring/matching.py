"""Pair a file of predictions with a gold file, by id."""

import logging
from pathlib import Path

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.answer_labels import LABEL_COLUMNS
from fever_pipeline.formats.claim_file import ClaimFile, ReadOptions
from fever_pipeline.formats.decoding import STANDARD_STREAM
from fever_pipeline.formats.fields import by_field_key
from fever_pipeline.formats.rows import read_rows
from fever_pipeline.scoring import parsers
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.scoring.prediction import Outcome
from fever_pipeline.text.normal_forms import name_key, tidy

_PREDICTION_COLUMNS = ("predicted_label", "predicted_evidence", "predicted_pages")
_log = logging.getLogger(__name__)


def is_about_answers(predictions: Path, gold: Path) -> bool:
    """By the gold file's first row, or the other's if that is standard input, which is read
    once."""
    if str(gold) == STANDARD_STREAM:
        first = next(read_rows(predictions, (*_PREDICTION_COLUMNS, "outcome")), None)
        return first is not None and "outcome" in first.fields
    first = next(read_rows(gold, ("label", *LABEL_COLUMNS), allow_plain_lines=False), None)
    fields = by_field_key(first.fields) if first else {}
    return "claim" not in fields and not fields.keys().isdisjoint(LABEL_COLUMNS)


def read_gold(path: Path, options: ReadOptions) -> list[Gold]:
    return [gold for _, gold in ClaimFile(path, parsers.gold, options, header=("label",))]


def outcomes(path: Path, golds: list[Gold]) -> list[Outcome]:
    """In the gold file's order. The ids 7 and "7" are the same; "007" is another."""
    file = ClaimFile(path, parsers.prediction, ReadOptions(), header=_PREDICTION_COLUMNS)
    predictions = {str(prediction.claim.id): prediction for _, prediction in file}
    unlabelled = [each.claim.id for each in predictions.values() if each.label is None]
    if 0 < len(unlabelled) < len(predictions):
        raise FeverError(
            f"{file.name} has a `predicted_label` for some ids but not for {unlabelled[0]!r}. "
            "Run `fever verify` on the whole file."
        )
    if missing := [gold.claim.id for gold in golds if str(gold.claim.id) not in predictions]:
        raise FeverError(
            f"{file.name} is missing {len(missing)} of the {len(golds)} gold ids, such as "
            f"{missing[0]!r}. Predict every gold claim, or cut the gold file to those you ran."
        )
    if extra := len(predictions) - len(golds):
        _log.warning(
            "%s has %d ids that the gold file lacks. They are not scored.", file.name, extra
        )
    matched = [Outcome(gold, predictions[str(gold.claim.id)]) for gold in golds]
    for outcome in matched:
        ours, theirs = outcome.prediction.claim, outcome.gold.claim
        if (
            ours.text
            and theirs.text
            and ours.text != theirs.text
            and name_key(tidy(ours.text)) != name_key(tidy(theirs.text))
        ):
            raise FeverError(
                f"The id {ours.id!r} is {ours.text[:50]!r} in {file.name} but {theirs.text[:50]!r} "
                "in the gold file. Use the gold file of the claims that were run."
            )
    return matched

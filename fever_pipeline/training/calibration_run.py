"""`fever train calibration`: runs a verifier on labelled rows, and fits its odds."""

import logging
import random
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fever_pipeline.answers.finish import Rules
from fever_pipeline.core.batching import batched
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.core.records import Claim, Label, Sentence, Verdict
from fever_pipeline.corpus.pages import is_fevers_corpus
from fever_pipeline.corpus.query import Query
from fever_pipeline.pipeline.choices import Choices
from fever_pipeline.pipeline.looks import Looks, model_name
from fever_pipeline.pipeline.stage_builder import StageBuilder
from fever_pipeline.pipeline.stage_chain import StageChain
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.training.calibration import fitted_blend, fitted_odds, fitted_risk
from fever_pipeline.training.datasets import Labelled, LabelledAnswer, allowed_labels, set_name
from fever_pipeline.training.marked_answers import labels_of_span
from fever_pipeline.verification.calibration import Blend, BlendedOdds, Calibration
from fever_pipeline.verification.second_look import is_doubtful

LEAST_ROWS, _LEAST_ANSWERS, _LEAST_DOUBTED = 1000, 100, 100
_BATCH = 32
_log = logging.getLogger(__name__)

Row = Labelled | LabelledAnswer
Case = tuple[Claim, Sequence[Sentence]]


class Seen(NamedTuple):
    """An uncalibrated verdict, with no `labels` if it is unknown which statement of a wrong answer
    is at fault. It is on the `case` of a claim and its evidence."""

    verdict: Verdict
    labels: tuple[Label, ...]
    is_fevers: bool = False
    case: Case | None = None


class Observed(NamedTuple):
    """`is_wrong` is None for a claim."""

    seen: list[Seen]
    is_wrong: bool | None = None


class _Noted(Looks):
    """Keeps all that each verdict was given, of which a result shows only five sentences."""

    def __init__(self, choices: Choices, builder: StageBuilder) -> None:
        super().__init__(choices, builder)
        self._cases: dict[object, Case] = {}

    def verdicts(
        self,
        cache: Cache,
        claims: Sequence[Claim],
        evidence: Sequence[Sequence[Sentence]],
        explain: bool,
    ) -> list[Verdict]:
        verdicts = super().verdicts(cache, claims, evidence, explain)
        for claim, given, verdict in zip(claims, evidence, verdicts, strict=True):
            self._cases[tuple(verdict.probabilities.values())] = claim, given
        return verdicts

    def with_cases(self, found: Observed) -> Observed:
        cases = (self._cases.get(tuple(s.verdict.probabilities.values())) for s in found.seen)
        return found._replace(seen=[s._replace(case=next(cases)) for s in found.seen])


def sampled(rows: Sequence[Row], mix: Mapping[str, int]) -> list[Row]:
    """At random, and not balanced by label as for training: how common each label is, is just what
    a calibration has to learn."""
    by_set: dict[str, list[Row]] = defaultdict(list)
    for row in random.Random(0).sample(rows, len(rows)):
        by_set[row.set_name if isinstance(row, LabelledAnswer) else set_name(row)].append(row)
    if unknown := [name for name in mix if name not in by_set]:
        raise FeverError(
            f"No row is of the set {unknown[0]!r}. In --mix, use {', '.join(sorted(by_set))}."
        )
    return [row for name, count in mix.items() for row in by_set[name][:count]] or list(rows)


def observed(rows: Sequence[Row], choices: Choices) -> tuple[Path, list[Observed]]:
    """The verifier's folder, and what it said of each row."""
    if not any(isinstance(each, LabelledAnswer) for each in rows):
        _check_enough(len(rows))
    model = StageChain(choices).builder.uncalibrated_verifier(choices.verifier, choices.options)
    alone = replace(choices, verifier=model.verifier, second_look=None)
    chain = StageChain(alone)
    chain.looks = noted = _Noted(alone, chain.builder)
    found: list[Observed] = []
    with progress("calibrate", "row", len(rows)) as bar:
        for batch in batched(rows, _BATCH):
            answers = [each for each in batch if isinstance(each, LabelledAnswer)]
            claims = [each for each in batch if not isinstance(each, LabelledAnswer)]
            found += map(noted.with_cases, _of_answers(chain, answers) + _of_claims(chain, claims))
            bar.update(len(batch))
    return model.folder, found


def fitted(found: Sequence[Observed], wrong_weight: float = 1.0) -> Calibration:
    """The weight is not for FEVER's claims, whose shares are those of its benchmark."""
    labelled = [seen for each in found for seen in each.seen if seen.labels]
    general, fever = ([s for s in labelled if s.is_fevers is own] for own in (False, True))
    _check_enough(len(general))
    odds, of_fever = (
        fitted_odds([s.verdict for s in own], [s.labels for s in own], weight) if own else None
        for own, weight in ((general, wrong_weight), (fever, 1.0))
    )
    assert odds
    answers = [each for each in found if each.is_wrong is not None and each.seen]
    if len(answers) < _LEAST_ANSWERS:
        _log.warning("With under %d labelled answers, no risk is fitted.", _LEAST_ANSWERS)
        return Calibration(odds, of_fever)
    supports = [[odds.applied(seen.verdict).support for seen in each.seen] for each in answers]
    return Calibration(odds, of_fever, fitted_risk(supports, [bool(e.is_wrong) for e in answers]))


def _check_enough(count: int) -> None:
    if count < LEAST_ROWS:
        raise FeverError(
            f"There are only {count} labelled claims and statements, and a calibration needs "
            f"{LEAST_ROWS} apart from FEVER's. Add more, of several kinds."
        )


def with_second_look(
    calibration: Calibration, found: Sequence[Observed], choices: Choices, wrong_weight: float
) -> Calibration:
    """Also fits how the verdicts in doubt are joined with those of `choices.second_look`."""
    doubted = [
        seen._replace(verdict=verdict)
        for each in found
        for seen in each.seen
        if seen.labels and seen.case
        if is_doubtful(verdict := calibration.applied(seen.verdict, seen.is_fevers))
    ]
    general, fever = ([s for s in doubted if s.is_fevers is own] for own in (False, True))
    if len(general) < _LEAST_DOUBTED:
        raise FeverError(
            f"The verifier doubts {len(general)} of these rows, and fitting a second look needs "
            f"{_LEAST_DOUBTED}. Add more, or leave out --second-look."
        )
    second = StageChain(
        replace(
            choices,
            verifier=choices.second_look,
            verifier_model=choices.second_options.model,
            second_look=None,
            cache=choices.cache and choices.cache_contexts,
        )
    )

    def blended(rows: list[Seen], weight: float) -> BlendedOdds:
        seconds: list[Verdict] = []
        with progress("second look", "row", len(rows)) as bar:
            for batch in batched([each.case for each in rows if each.case], _BATCH):
                seconds += second.verify([c for c, _ in batch], [given for _, given in batch])
                bar.update(len(batch))
        return fitted_blend([s.verdict for s in rows], seconds, [s.labels for s in rows], weight)

    of_fever = blended(fever, 1.0) if len(fever) >= _LEAST_DOUBTED else None
    name = model_name(choices.second_look, choices.second_options)
    return replace(calibration, second_look=Blend(name, blended(general, wrong_weight), of_fever))


def _of_answers(chain: StageChain, rows: Sequence[LabelledAnswer]) -> list[Observed]:
    found = []
    for row, result in zip(rows, chain.check_texts((r.answer for r in rows), Rules()), strict=True):
        seen = [
            Seen(each.result.verdict, labels_of_span(row.label, each.start, each.end))
            for each in result.statements
            if each.result
        ]
        if len(seen) == 1 and not seen[0].labels:
            seen = [seen[0]._replace(labels=(Label.REFUTES, Label.NOT_ENOUGH_INFO))]
        found.append(Observed(seen, not row.label.is_faithful))
    return found


def _of_claims(chain: StageChain, rows: Sequence[Labelled]) -> list[Observed]:
    retrieved = chain.results(Query(row.claim) for row in rows if isinstance(row, Gold))
    given: list[Case] = [(row.claim, row.evidence) for row in rows if not isinstance(row, Gold)]
    verdicts = iter(chain.verify([claim for claim, _ in given], [own for _, own in given]))
    found = []
    for row in rows:
        result = next(retrieved) if isinstance(row, Gold) else None
        evidence = result.evidence if result else getattr(row, "evidence", ())
        verdict = result.verdict if result else next(verdicts)
        if evidence:
            found.append(Observed([Seen(verdict, allowed_labels(row), is_fevers_corpus(evidence))]))
    return found

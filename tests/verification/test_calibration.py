"""One fitted calibration for all evidence, and a second for FEVER's own corpus."""

import random
from dataclasses import replace

import pytest

from fever_pipeline import Claim, FeverError, Label, Sentence
from fever_pipeline.models.folder import CALIBRATION
from fever_pipeline.pipeline.choices import Choices
from fever_pipeline.pipeline.presets import PRESETS
from fever_pipeline.training.calibration_run import (
    LEAST_ROWS,
    Observed,
    Seen,
    fitted,
    with_second_look,
)
from fever_pipeline.verification.calibration import Calibrated, Calibration
from fever_pipeline.verification.verdicts import verdict_of
from tests.doubles import Stages

SURE = verdict_of([0.8, 0.1, 0.1])
FEVERS = Sentence("Mars", 0, "Red.", source="https://en.wikipedia.org/wiki/Mars", place="June 2017")


def observations(count, shares, is_fevers=False):
    labels = random.Random(0).choices(list(Label), shares, k=count)
    return [
        Observed([Seen(SURE, (label,), is_fevers)], None if is_fevers else label != Label.SUPPORTS)
        for label in labels
    ]


def test_the_fit_finds_how_often_a_verdict_is_right(tmp_path):
    found = observations(3000, (0.6, 0.3, 0.1)) + observations(3000, (0.2, 0.1, 0.7), True)
    fitted(found).write(tmp_path / CALIBRATION)
    verifier = Calibrated(Stages(), Calibration.read(tmp_path / CALIBRATION))
    others = [
        replace(FEVERS, **own)
        for own in ({"source": "a.md"}, {"place": "revision 7"}, {"source": "", "passage": 0})
    ]
    own, *rest = verifier.verify([Claim(1, "Red.")] * 4, [[each] for each in (FEVERS, *others)])
    assert (own.label, own.confidence) == (Label.NOT_ENOUGH_INFO, pytest.approx(0.7, abs=0.03))
    assert rest == [rest[0]] * 3
    assert list(rest[0].probabilities.values()) == pytest.approx([0.6, 0.3, 0.1], abs=0.03)
    assert verifier.risk([rest[0].confidence]) == pytest.approx(0.4, abs=0.03)


def test_wrong_rows_can_count_for_more():
    found = observations(3000, (0.6, 0.3, 0.1))
    verdict = fitted(found, wrong_weight=1.5).general.applied(found[0].seen[0].verdict)
    assert verdict.support == pytest.approx(0.5, abs=0.03)


def test_a_blend_learns_how_far_to_trust_the_second_look(tmp_path):
    """It is right nine times in ten, though it claims eight, where the first only guesses."""
    draw, unsure, evidence = random.Random(0), verdict_of([0.5, 0.4, 0.1]), [Sentence("", 0, "So.")]
    found = []
    for number in range(LEAST_ROWS):
        is_true, is_seen = number % 2 == 0, draw.random() < 0.9
        case = Claim(number, "It is so." if is_true is is_seen else "It is not so."), evidence
        label = Label.SUPPORTS if is_true else Label.REFUTES
        found.append(Observed([Seen(unsure, (label,), case=case)]))
    choices = Choices(second_look=Stages(), cache=False)
    with_second_look(fitted(found), found, choices, 1.0).write(tmp_path / CALIBRATION)
    calibration = Calibration.read(tmp_path / CALIBRATION)
    first, blend = calibration.applied(unsure, False), calibration.second_look
    assert blend.model == "Stages"
    for second, support in ((SURE, 0.9), (verdict_of([0.1, 0.8, 0.1]), 0.1)):
        assert blend.applied(first, second, evidence).support == pytest.approx(support, abs=0.04)
    with pytest.raises(FeverError, match="leave out --second-look"):
        with_second_look(calibration, found[:9], choices, 1.0)


def test_accurate_has_the_blend_of_its_second_look():
    preset = PRESETS["accurate"]
    assert Calibration.read(preset.verifier / CALIBRATION).second_look.model == preset.second_look


def test_too_few_rows_are_refused():
    with pytest.raises(FeverError, match="needs 1000"):
        fitted(observations(LEAST_ROWS - 1, (1, 1, 1)))


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_every_shipped_verifier_has_its_calibration(preset):
    assert Calibration.read(PRESETS[preset].verifier / CALIBRATION).general.rows >= LEAST_ROWS

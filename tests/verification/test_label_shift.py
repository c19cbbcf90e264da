"""The shift of odds, by where the evidence is from."""

import math

import pytest

from fever_pipeline import Label, Pipeline, Sentence
from fever_pipeline.verification.graph import Graph
from fever_pipeline.verification.label_shift import LabelShift, Shift
from fever_pipeline.verification.verdicts import verdict_of

WIKIPEDIA = "https://en.wikipedia.org/wiki/Mars"


@pytest.mark.parametrize(
    ("text", "fields", "label", "refutes"),
    [
        ("Mars.", {"source": WIKIPEDIA}, Label.SUPPORTS, 0.4 / 1.2),
        ("Mars.", {}, Label.REFUTES, 0.6 / 1.4),
        ("Mars.", {"source": "notes/en.wikipedia.org/Mars.html"}, Label.REFUTES, 1.6 / 2.4),
        ("Mars.", {"passage": 0}, Label.REFUTES, 0.8 / 1.6),
        ("Ice floats.", {}, Label.SUPPORTS, 0.2),
    ],
)
def test_by_where_the_evidence_is_from(text, fields, label, refutes):
    graph = Graph("Mars is red.", (Sentence("", 0, text, **fields),), (0,))
    shifts = LabelShift(*(Shift(math.log(factor)) for factor in (2, 8, 4, 3)))
    verdict = shifts.applied(verdict_of([0.5, 0.2, 0.3], [0.9]), graph)
    assert (verdict.label, verdict.deciding) == (label, (0.9,))
    assert verdict.probabilities[Label.REFUTES] == pytest.approx(refutes, abs=1e-5)


def test_sharpness_changes_the_confidence_and_not_the_label():
    graph = Graph("Mars is red.", (Sentence("", 0, "Mars."),), (0,))
    shifts = LabelShift(given=Shift(sharpness=(2, 0.5, 1)))
    supported, refuted = (
        shifts.applied(verdict_of(shares, []), graph) for shares in ([0.6, 0.2, 0.2], [0.1, 0.9, 0])
    )
    assert (supported.label, refuted.label) == (Label.SUPPORTS, Label.REFUTES)
    assert [supported.confidence, refuted.confidence] == pytest.approx([9 / 11, 0.75], abs=1e-4)


def test_an_explained_verdict_is_shifted_alike():
    evidence = [[Sentence("", 0, "Mars has moons.", source=each)] for each in (WIKIPEDIA, "a.md")]
    plain, explained = (
        [
            verdict.probabilities[Label.REFUTES]
            for verdict in Pipeline().verify(["Mars has rings."] * 2, evidence, explain=explain)
        ]
        for explain in (False, True)
    )
    assert plain[0] < plain[1]
    assert explained == pytest.approx(plain, abs=1e-4)

"""The fast verifier first, and the default one for what it is unsure of."""

import statistics

import pytest

from fever_pipeline import Pipeline, Sentence
from fever_pipeline.models.folder import ModelFolder
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline.presets import PRESETS, shipped_verifier
from fever_pipeline.verification.cascade import Cascade
from fever_pipeline.verification.relevance import worth_reading
from fever_pipeline.verification.verifier import HgrgaVerifier


@pytest.fixture(scope="module")
def models():
    folders = (ModelFolder.open(shipped_verifier(name), "verifier") for name in ("fast", "default"))
    return [HgrgaVerifier(folder, Runtime()) for folder in folders]


@pytest.mark.parametrize("method", ["verify", "explain"])
def test_each_verdict_is_wholly_one_models(method, models, demo_results):
    some = demo_results[::6]
    given = [r.claim for r in some], [r.evidence[:2] for r in some]
    small, large = (getattr(model, method)(*given) for model in models)
    sure_from = statistics.median(verdict.confidence for verdict in small)
    expected = [a if a.confidence >= sure_from else b for a, b in zip(small, large, strict=True)]
    assert small != expected != large
    judge = getattr(Cascade(*models, sure_from), method)
    assert judge(*given) == expected
    assert judge(given[0][-1:], given[1][-1:]) == expected[-1:]


def test_a_preset_can_put_the_fast_verifier_first(monkeypatch, demo_results):
    monkeypatch.setitem(PRESETS, "default", PRESETS["default"]._replace(fast_sure_from=0.01))
    given = [demo_results[0].claim], [demo_results[0].evidence]
    small = Pipeline(preset="fast").verify(*given)
    assert Pipeline().verify(*given) == small != Pipeline(verifier="default").verify(*given)


def test_sentences_far_below_the_best_are_left_out_unless_they_take_it_further():
    ranked = [
        Sentence("", 0, text, score, title)
        for title, text, score in [
            ("Hamlet", "Hamlet is a play by William Shakespeare.", 3.0),
            ("Hamlet", "It is set in Denmark.", 2.1),
            ("Hamlet", "It is long.", 1.9),
            ("William Shakespeare", "He was born in 1564.", 0.0),
        ]
    ]
    assert worth_reading("Hamlet is a play.", ranked, 1.0) == [0, 1]
    assert worth_reading("Hamlet's author was born in 1564.", ranked, 1.0) == [0, 1, 3]
    assert worth_reading("Hamlet is a long play.", ranked, 0.5) == [0, 2]

"""The fast verifier first, and the default one for what it is unsure of."""

import statistics

import pytest

from fever_pipeline import Pipeline, Sentence
from fever_pipeline.models.folder import ModelFolder
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline.presets import PRESETS, shipped_verifier
from fever_pipeline.verification.cascade import Cascade
from fever_pipeline.verification.relevance import near_the_best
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


def test_the_default_preset_is_a_cascade_and_its_model_can_be_had_alone(pipeline, demo_results):
    given = [r.claim for r in demo_results[:8]], [r.evidence for r in demo_results[:8]]
    pairs = zip(Pipeline(preset="fast").verify(*given), demo_results, strict=False)
    sure = [(a, b) for a, b in pairs if a.confidence >= PRESETS["default"].fast_sure_from]
    assert sure
    assert all(small == result.verdict for small, result in sure)
    small, result = sure[0]
    assert Pipeline(verifier="default").verify([result.claim], [result.evidence]) != [small]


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
    assert near_the_best("Hamlet is a play.", ranked, 1.0) == [0, 1]
    assert near_the_best("Hamlet's author was born in 1564.", ranked, 1.0) == [0, 1, 3]

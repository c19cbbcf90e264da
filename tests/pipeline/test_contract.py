"""What every implementation of a stage must do."""

import os

import pytest

from fever_pipeline import Claim, Label, Retriever, Selector, Sentence, Verifier, Wiki
from fever_pipeline.core.cache import Cache
from fever_pipeline.corpus.demo import demo_index
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline.stage_builder import StageBuilder
from tests.support import FIXTURES
from tests.wikis import require

pytestmark = pytest.mark.slow

CLAIMS = [
    Claim(1, "Mars has two moons."),
    Claim(2, "Roald Dahl was a pilot."),
    Claim(3, "Zzyzx qwv."),
]
PAGES = [["Mars", "Moon"], ["Roald_Dahl"], []]
EVIDENCE = [
    [Sentence("Mars", 2, "It has two small moons.", title="Mars"), Sentence("", 0, "Ice floats.")],
    [Sentence("", 0, "Roald Dahl served as a fighter pilot.")],
    [],
]
DOUBLE = "tests.doubles:Stages"
IMPLEMENTATIONS = [
    ("retriever", "linker", "index", "default"),
    ("retriever", "linker", "wiki", "default"),
    ("retriever", "linker", "index wiki", "default"),
    ("retriever", "athene", "wiki", "default"),
    ("retriever", "athene", "index wiki", "default"),
    ("retriever", DOUBLE, "", "default"),
    ("selector", "bert", "index", "default"),
    ("selector", "bert", "index", "fast"),
    ("selector", "bert", "wiki", "default"),
    ("selector", "untrained", "index", "default"),
    ("selector", DOUBLE, "", "default"),
    ("verifier", "hgrga", "", "default"),
    ("verifier", "hgrga", "", "fast"),
    ("verifier", str(FIXTURES / "format-1/verifier"), "", "default"),
    ("verifier", DOUBLE, "", "default"),
]


@pytest.mark.parametrize(("kind", "choice", "corpus", "preset"), IMPLEMENTATIONS)
def test_stage_keeps_the_contract(kind, choice, corpus, preset, request):
    if choice == "athene":
        require(os.environ.get("FEVER_SPACY_MODEL"), "FEVER_SPACY_MODEL")
    wiki = (
        Wiki(request.getfixturevalue("real_wiki").url, rate=1e6, max_age=1e10)
        if "wiki" in corpus
        else None
    )
    index = demo_index().folder if "index" in corpus else None

    def build():
        return getattr(StageBuilder(index, wiki, preset, Runtime("cpu"), Cache(None)), kind)(
            choice
        ).implementation

    stage = build()
    protocol, method, inputs = {
        "retriever": (Retriever, "retrieve", []),
        "selector": (Selector, "select", [PAGES]),
        "verifier": (Verifier, "verify", [EVIDENCE]),
    }[kind]
    work = getattr(stage, method)
    assert isinstance(stage, protocol)
    assert isinstance(stage.fingerprint, str)
    assert stage.fingerprint == build().fingerprint
    assert work([], *([] for _ in inputs)) == []

    results = work(CLAIMS, *inputs)
    alone = [
        work([Claim("x", c.text)], *([column[i]] for column in inputs))[0]
        for i, c in enumerate(CLAIMS)
    ]
    assert results == alone
    if kind == "retriever":
        assert results[0][0] == "Mars"
        assert all(len(set(pages)) == len(pages) for pages in results)
    elif kind == "selector":
        assert results[0][0].page == "Mars"
        assert results[2] == []
        for sentences in results:
            assert len({(s.page, s.line) for s in sentences}) == len(sentences) <= 5
            assert [s.score for s in sentences] == sorted(
                (s.score for s in sentences), reverse=True
            )
    else:
        assert results[2].label is Label.NOT_ENOUGH_INFO
        for verdict in results:
            assert sum(verdict.probabilities.values()) == pytest.approx(1, abs=1e-5)
            assert verdict.confidence == max(verdict.probabilities.values())

"""Users' own stages, and the manual's examples of them."""

import json
import os
import re

import pytest

from fever_pipeline import Claim, FeverError, Label, Pipeline, build_index
from tests.doubles import Stages
from tests.support import DEMO_CLAIMS, ROOT, fever

EXAMPLES = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.S)


def test_the_manuals_first_example(pipeline, capsys):
    exec(EXAMPLES[0], {})
    assert capsys.readouterr().out.startswith("SUPPORTS")


def test_the_manuals_plug_ins_from_the_command_line(tmp_path):
    (tmp_path / "my_stages.py").write_text(EXAMPLES[-1])
    stages = {"retriever": "TextSearch", "selector": "SharedWords", "verifier": "LastWord"}
    flags = [f"--{kind}=my_stages:{name}" for kind, name in stages.items()]
    environment = os.environ | {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}"}
    done = fever("check", "Mars has two small moons.", "--json", *flags, env=environment)
    row = json.loads(done.stdout)
    assert (row["predicted_pages"][0], row["predicted_label"]) == ("Mars", "SUPPORTS")
    assert row["sentences"][0]["text"] == "It has two small moons, Phobos and Deimos."
    pages = fever("retrieve", DEMO_CLAIMS, flags[0], env=environment).stdout
    figures = json.loads(fever("score", "-", "--gold", DEMO_CLAIMS, "--json", input=pages).stdout)
    assert figures["page_recall"]["all"] > 0.7


def test_cached_results_of_a_plug_in_follow_its_corpus(tmp_path):
    examples = {}
    exec(EXAMPLES[-1], examples)
    found = []
    for name in ("a.txt", "b.txt"):
        (tmp_path / name).write_text("Otters swim.")
        build_index(tmp_path / name, tmp_path / "index")
        found += Pipeline(tmp_path / "index", retriever=examples["TextSearch"]).retrieve("Otters.")
    assert found == [("a.txt",), ("b.txt",)]


def test_load_is_called_once_and_only_when_needed():
    class Loading(Stages):
        def load(self):
            self.calls.append("load")

    first, second = Loading(), Loading()
    pipeline = Pipeline(retriever=first)
    pipeline.retrieve("One.")
    pipeline.retrieve("Two.")
    assert first.calls == ["load", ("retrieve", "One."), ("retrieve", "Two.")]
    Pipeline(retriever=second).retrieve("One.")
    assert second.calls == []


def test_a_factorys_own_defaults_are_left_alone():
    def factory(corpus="mine"):
        assert corpus == "mine"
        return Stages()

    assert Pipeline(retriever=factory).retrieve("Mars is red.") == [("Mars",)]
    with pytest.raises(FeverError, match="needs the arguments index"):
        Pipeline(retriever=lambda index: Stages()).retrieve("Mars is red.")


def test_a_bare_string_is_one_item():
    stages = Stages()
    pipeline = Pipeline(retriever=stages, selector=stages, verifier=stages)
    assert [r.claim for r in pipeline.run("Mars has moons.")] == [Claim(1, "Mars has moons.")]
    for pages in ("Mars", ["Mars"], [["Mars"]]):
        assert [s.page for s in pipeline.select("A claim.", pages)[0]] == ["Mars"]

    class Counting(Stages):
        def verify(self, claims, evidence):
            self.calls += [[s.text for s in given] for given in evidence]
            return super().verify(claims, evidence)

    for evidence in ("One sentence.", ["One sentence."]):
        verifier = Counting()
        (verdict,) = Pipeline(verifier=verifier, cache=False).verify([Claim(1, "A.")], evidence)
        assert (verifier.calls[0], verdict.label) == (["One sentence."], Label.SUPPORTS)
    with pytest.raises(FeverError, match="a list for each claim"):
        pipeline.verify("A.", ["One.", "Two."])


def test_a_selector_gives_five_sentences_at_most():
    (evidence,) = Pipeline(selector=Stages()).select("A claim.", [list("ABCDEFG")])
    assert [sentence.page for sentence in evidence] == list("ABCDE")

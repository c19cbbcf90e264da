"""How much the selector asks of its ranker."""

import pytest

from fever_pipeline import Claim, Pipeline, Sentence, build_index
from fever_pipeline.corpus.index import Index
from fever_pipeline.models.folder import MODELS
from fever_pipeline.selection.ranking import without_lead_ins
from fever_pipeline.selection.selector import RankingSelector, ShortlistSizes
from tests.doubles import EvenRanker
from tests.support import CASES, write_rows

ARTICLES = {
    "Tessel_Mill": ["Tessel Mill is a watermill .", "It has a wheel ."],
    "Comet": ["A comet is icy .", "One was seen in 1790 ."],
    "Lune": ["The Lune is long .", "The river flooded in 1790 ."],
}


@pytest.mark.parametrize(
    ("score", "more"),
    [(5.0, set()), (0.0, {"Tessel Mill: It has a wheel.", "Lune: The river flooded in 1790."})],
)
def test_only_without_a_clear_sentence_more_is_ranked_that_may_help(tmp_path, score, more):
    dump = [
        {"id": name, "text": " ".join(own), "lines": f"0\t{own[0]}\n1\t{own[1]}"}
        for name, own in ARTICLES.items()
    ]
    write_rows(tmp_path / "wiki-001.jsonl", dump)
    build_index([tmp_path / "wiki-001.jsonl"], tmp_path / "index")
    ranker, sizes = EvenRanker(score), ShortlistSizes(8, 0, 0, ranked_first=1)
    claim = Claim(1, "Tessel Mill was built in 1790 on a river.")
    RankingSelector(Index(tmp_path / "index"), ranker, sizes).select([claim], [list(ARTICLES)])
    assert set(ranker.read) == {"Tessel Mill: Tessel Mill is a watermill.", *more}


@pytest.mark.parametrize(
    ("files", "is_smaller"),
    [(["wiki-001.jsonl"], True), (["wiki-001.jsonl", "notes.md"], False), (["notes.md"], False)],
)
def test_only_an_index_of_fevers_dump_alone_gets_the_smaller_ranker(tmp_path, files, is_smaller):
    text = "Tessel Mill is a watermill ."
    dump = [{"id": "Tessel_Mill", "text": text, "lines": f"0\t{text}"}]
    write_rows(tmp_path / "wiki-001.jsonl", dump)
    (tmp_path / "notes.md").write_text("# Tessel Mill\n\nThe mill is a watermill.\n")
    build_index([tmp_path / name for name in files], tmp_path / "index")

    def best_score(selector):
        pipeline = Pipeline(tmp_path / "index", selector=selector)
        return pipeline.check("Tessel Mill is a watermill.").evidence[0].score

    smaller, general = best_score(MODELS / "selector-fever"), best_score(MODELS / "selector")
    assert smaller != general
    assert best_score("bert") == (smaller if is_smaller else general)


def test_a_lead_in_gives_way_to_an_item_that_repeats_it():
    texts = ["We sell:", "We sell: Rope", "We hire:", "We open at nine.", "We hire: Boats"]
    ranked = [Sentence("Shop", n, text) for n, text in enumerate(texts)]
    assert [s.line for s in without_lead_ins(ranked, 3)] == [1, 2, 3]


@pytest.mark.parametrize(
    ("claim", "needed"),
    [
        (
            "By 9 March 2024 the Regional Water Office had issued nine alerts for Tessel "
            "Valley's reservoirs.",
            ["Alerts issued; Value: 9"],
        ),
        (
            "The Regional Water Office's reservoir report of 9 March 2024 puts Orvane Valley at "
            "84% full.",
            ["48%"],
        ),
        (
            "On 9 March 2024, Orvane Valley had lost more water to leaks than Tessel Valley.",
            ["5,830", "2,140"],
        ),
        ("Heron Bend is the fullest gauge in Tessel Valley.", ["from the highest (Heron Bend)"]),
    ],
)
@pytest.mark.slow
def test_the_five_cover_the_claim_between_them(claim, needed, tmp_path):
    build_index(CASES / "reports", tmp_path / "index")
    pipeline = Pipeline(tmp_path / "index")
    (found,) = pipeline.select(claim, pipeline.retrieve(claim))
    assert [words for words in needed if not any(words in each.text for each in found)] == []

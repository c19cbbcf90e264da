"""What a verifier is given to read, and the words that it points at."""

from dataclasses import replace

import numpy as np
import pytest

from fever_pipeline import Claim, Excerpt, Label, Sentence, Span
from fever_pipeline.corpus.pages import FEVER_DUMP_DATE, wikipedia_url
from fever_pipeline.verification.hgrga.graph import Graph
from fever_pipeline.verification.hgrga.joint_input import Token
from fever_pipeline.verification.hgrga.marking import Marker
from fever_pipeline.verification.near_the_best import Cutoff, worth_reading
from fever_pipeline.verification.pointing import pointed
from fever_pipeline.verification.reading import GLANCE_TOKENS, Pruning, Reading
from fever_pipeline.verification.verdicts import verdict_of
from tests.doubles import EvenRanker

CLAIM = Claim(1, "The Team plan has storage.")
FILLER = [f"Office {n} waters its ferns and its palms every day." for n in range(100)]


class Words:
    """A room of 400 words, and a verifier that notes what it reads."""

    sentences, fingerprint = 48, "words"

    def __init__(self, support):
        self.support, self.read = support, []

    def load(self):
        pass

    def tokens_beside(self, claim):
        return 400

    def tokens(self, evidence):
        return sum(len(each.text.split()) for each in evidence)

    def verify(self, claims, evidence):
        self.read += evidence
        shares = [self.support, 0, 1 - self.support]
        return [verdict_of(shares, [float("Team" in s.text) for s in own]) for own in evidence]


EVEN = Pruning(EvenRanker(1.0), Cutoff(1.5))


def looks(texts, support, **fields):
    model = Words(support)
    given = [Sentence("", n, text, **fields) for n, text in enumerate(texts)]
    (verdict,) = Reading(model, model, EVEN).verify([CLAIM], [given])
    assert verdict.deciding == tuple(float("Team" in text) for text in texts)
    return model.read


def test_short_evidence_is_read_whole_at_once():
    assert list(map(len, looks([*FILLER[:15], CLAIM.text], 0.1))) == [16]


@pytest.mark.parametrize(
    ("support", "limits"), [(0.6, [GLANCE_TOKENS]), (0.4, [GLANCE_TOKENS, 400])]
)
def test_more_is_read_only_if_a_glance_does_not_support_the_claim(support, limits):
    related = [text.replace("palms", "storage") for text in FILLER]
    read = looks([*related, CLAIM.text], support)
    assert [Words(0).tokens(each) for each in read] == [limit - 5 for limit in limits]


def test_a_glance_leaves_out_what_shares_no_word_with_the_claim():
    glance, whole = looks([*FILLER, CLAIM.text], 0.1)
    assert [each.text for each in glance] == [CLAIM.text]
    assert len(whole) == 40


@pytest.mark.parametrize(("name", "title"), [("notes", ""), ("Team", ""), ("storage", "storage")])
def test_a_files_name_is_read_only_if_it_adds_to_the_sentences(name, title):
    ((sentence,),) = looks(["The Team plan is large."], 0.9, title=name, source=f"/a/{name}.txt")
    assert sentence.title == title


@pytest.mark.parametrize(
    ("texts", "place", "count"),
    [
        ([*FILLER[:2], CLAIM.text], FEVER_DUMP_DATE, 1),
        (FILLER[:2], FEVER_DUMP_DATE, 2),
        ([*FILLER[:2], CLAIM.text], "revision 7", 3),
    ],
)
def test_only_in_fevers_corpus_unrelated_sentences_give_way_to_others(texts, place, count):
    model, source = Words(0.9), wikipedia_url("Office")
    given = [Sentence("", n, text, source=source, place=place) for n, text in enumerate(texts)]
    Reading(model, model, EVEN).verify([CLAIM], [given])
    assert [[s.text for s in read] for read in model.read] == [texts[-count:]]


@pytest.mark.parametrize(
    ("title", "text", "score", "is_read"),
    [
        ("Comet", "A comet was seen in 1790.", 0.4, False),
        ("Comet", "A comet was seen in 1790.", 0.6, True),
        ("Tessel Mill", "It has a large wheel.", 0.4, False),
        ("Tessel Mill", "It dates from 1790.", -3.0, True),
        ("Oda Brink", "She built many mills.", -3.0, True),
        ("Lune", "The Lune is a river that flooded in 1790.", -3.0, True),
    ],
)
def test_below_the_floor_only_what_carries_the_claim_further_is_read(title, text, score, is_read):
    claim = "Tessel Mill was built in 1790 on a river."
    best = Sentence("Tessel Mill", 0, "Oda Brink owned it.", score=0.7, title="Tessel Mill")
    other = Sentence(title, 1, text, score=score, title=title)
    assert worth_reading(claim, [best, other], Cutoff(1.5)) == [0, 1]
    assert worth_reading(claim, [best, other], Cutoff(1.5, 0.5)) == [0, 1][: 1 + is_read]


def test_the_best_sentence_is_read_however_low_it_ranks():
    assert worth_reading(CLAIM.text, [Sentence("", 0, FILLER[0], score=-9)], Cutoff(1, 0)) == [0]


def test_whole_words_are_marked_in_the_sentence_that_decides():
    graph = Graph(
        "It costs $450 now.", (Sentence("", 0, "Tea: $9."), Sentence("", 1, "It is $300.")), (0, 1)
    )
    tokens = [
        Token(0, 0, 3, 8),
        Token(0, 0, 10, 12),
        Token(0, 1, 6, 7),
        Token(0, 2, 3, 5),
        Token(0, 2, 7, 10),
    ]
    scores = np.array([[-4, 0], [4, 0], [0, 4], [0, -4], [0, 3]])
    marker = Marker({"marks.weight": np.eye(2), "marks.bias": np.zeros(2)})
    verdict = marker.marked(verdict_of([0, 1, 0], [0.1, 0.9]), graph, tokens, scores)
    assert (verdict.spans, verdict.source_says) == ((Span(9, 13),), Excerpt(1, 6, 10))


def test_marks_are_carried_into_the_texts_as_given():
    marked = replace(verdict_of([0, 1, 0]), spans=(Span(6, 9),), source_says=Excerpt(0, 6, 10))
    claim, evidence = " It  is red.", [Sentence("", 0, "It \n is blue.")]
    verdict = pointed(marked, claim, evidence)
    assert ([claim[s.start : s.end] for s in verdict.spans], verdict.source_says.text) == (
        ["red"],
        "blue",
    )
    supported = pointed(replace(marked, label=Label.SUPPORTS), claim, evidence)
    assert (supported.spans, supported.source_says) == ((), None)

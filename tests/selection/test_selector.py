"""How much the selector asks of its ranker."""

import pytest

from fever_pipeline import Claim, Sentence
from fever_pipeline.corpus.demo import demo_index
from fever_pipeline.selection.ranking import without_lead_ins
from fever_pipeline.selection.selector import RankingSelector, ShortlistSizes


class EvenRanker:
    def __init__(self, score):
        self.score, self.pairs = score, 0

    def scores(self, groups):
        self.pairs += sum(map(len, groups))
        return [[self.score] * len(group) for group in groups]


@pytest.mark.parametrize(("score", "pairs"), [(5.0, 2), (0.0, 8)])
def test_the_rest_of_a_shortlist_is_ranked_only_without_a_clear_sentence(score, pairs):
    ranker = EvenRanker(score)
    selector = RankingSelector(demo_index(), ranker, ShortlistSizes(8, 0, 0, first_look=2))
    (found,) = selector.select([Claim(1, "Mars is red.")], [["Mars", "Hamlet", "Marie_Curie"]])
    assert (ranker.pairs, len(found)) == (pairs, min(pairs, 5))


def test_a_lead_in_gives_way_to_an_item_that_repeats_it():
    texts = ["We sell:", "We sell: Rope", "We hire:", "We open at nine.", "We hire: Boats"]
    ranked = [Sentence("Shop", n, text) for n, text in enumerate(texts)]
    assert [s.line for s in without_lead_ins(ranked, 3)] == [1, 2, 3]

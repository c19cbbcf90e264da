"""The pairwise verifier's input: the encoder runs once for each node."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fever_pipeline.core.records import Claim, Sentence
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.hop_scores import hop_query, hop_score
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.spec import Pair
from fever_pipeline.text.normal_forms import terms
from fever_pipeline.text.settings import in_setting
from fever_pipeline.verification.hgrga.graph import Graph
from fever_pipeline.verification.hgrga.settings import InputSettings
from fever_pipeline.verification.near_the_best import mentions, near_the_best

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

    from fever_pipeline.models.torch_encoder import TorchEncoder

SIGNALS = 6


class PairwiseInput:
    """Relevance is this `ranker`'s, so the order and scores given do not matter."""

    def __init__(self, settings: InputSettings, ranker: Ranker | None) -> None:
        self._settings = settings
        self._ranker = ranker

    def graphs(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Graph]:
        cases, ranker = list(zip(map(in_setting, claims), evidence, strict=True)), self._ranker
        relevance = _relevance(cases, ranker) if ranker else [[0.0] * len(e) for e in evidence]
        result = []
        for (claim, sentences), scores in zip(cases, relevance, strict=True):
            first_of_text: dict[str, int] = {}
            for i in _order(sentences, scores) if ranker else range(len(sentences)):
                if sentences[i].text:
                    first_of_text.setdefault(sentences[i].titled_text, i)
            kept = list(first_of_text.values())
            scored = tuple(replace(sentences[i], score=scores[i]) for i in kept)
            result.append(self._most_relevant(Graph(claim, scored, tuple(kept))))
        return result

    def inputs(self, graph: Graph) -> list[Pair]:
        """The encoder's input for each node."""
        texts = [sentence.titled_text for sentence in graph.sentences]
        if not self._settings.pairs:
            return [(graph.claim, ""), *(("", text) for text in texts)]
        return [(graph.claim, text) for text in (_joined(graph), *texts)]

    def encode(self, encoder: Encoder, inputs: Sequence[Pair]) -> Sequence["NDArray[Any]"]:
        return list(encoder.encode(inputs)[:, None])

    def encode_to_train(
        self, encoder: "TorchEncoder", inputs: Sequence[Pair]
    ) -> Sequence["Tensor"]:
        return list(encoder(inputs)[:, None])

    def signals(self, graph: Graph) -> list[list[float]]:
        """For each node: whether it is the claim, its relevance and its gap to the best, and how
        much of the claim's wording, and of what it says of its subject, the node covers."""
        if not self._settings.pairs:
            return [[] for _ in range(len(graph.sentences) + 1)]
        best = graph.sentences[0]
        claimed = set(terms(graph.claim))
        predicate = claimed - set(terms(best.title)) or claimed

        def row(is_claim: bool, relevance: float, text: str) -> list[float]:
            said = set(terms(text))
            shares = [len(part & said) / max(len(part), 1) for part in (claimed, predicate)]
            unmet = min(len(claimed - said), 4) / 2
            return [
                float(is_claim),
                relevance,
                best.score - relevance,
                2 * shares[0],
                2 * shares[1],
                unmet,
            ]

        rows = [row(False, sentence.score, sentence.titled_text) for sentence in graph.sentences]
        return [row(True, best.score, _joined(graph)), *rows]

    def _most_relevant(self, graph: Graph) -> Graph:
        margin = math.inf if self._settings.margin is None else self._settings.margin
        candidates = graph.sentences[: self._settings.sentences]
        return graph.only(near_the_best(graph.claim, candidates, margin))


def _joined(graph: Graph) -> str:
    """A run of sentences from one page needs its title once."""
    titles = ["", *(sentence.title for sentence in graph.sentences)]
    return " ".join(
        sentence.text if sentence.title == previous else sentence.titled_text
        for sentence, previous in zip(graph.sentences, titles, strict=False)
    )


def _order(sentences: Sequence[Sentence], scores: Sequence[float]) -> list[int]:
    return sorted(range(len(sentences)), key=lambda i: (-scores[i], sentences[i].titled_text))


def _relevance(cases: list[tuple[str, Sequence[Sentence]]], ranker: Ranker) -> list[list[float]]:
    """A sentence on a page that the best sentence mentions is also judged in its light."""
    relevance = ranker.scores([[(claim, s.titled_text) for s in given] for claim, given in cases])
    bridges: list[dict[int, Pair]] = []
    for (claim, given), scores in zip(cases, relevance, strict=True):
        bridges.append({})
        if given:
            anchor = given[_order(given, scores)[0]]
            for i, sentence in enumerate(given):
                if mentions(anchor, sentence):
                    bridges[-1][i] = (hop_query(claim, anchor), sentence.titled_text)
    bridged = ranker.scores([list(pairs.values()) for pairs in bridges])
    for scores, pairs, hop_scores in zip(relevance, bridges, bridged, strict=True):
        best = max(scores, default=0.0)
        for i, score in zip(pairs, hop_scores, strict=True):
            scores[i] = max(scores[i], hop_score(score, best))
    return relevance

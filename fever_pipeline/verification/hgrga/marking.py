"""From the states of a sequence's tokens to the words that a verdict points at."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fever_pipeline.core.records import Excerpt, Span, Verdict
from fever_pipeline.models.folder import Tensors
from fever_pipeline.verification.hgrga.graph import Graph
from fever_pipeline.verification.hgrga.joint_input import Token

_WORD = re.compile(r"[-$\u00a3\u20ac]{0,2}[^\W_]+(?:[.,:'/\u2013-][^\W_]+)*%?")
# A word is marked at this probability, or where none is so likely, at this share of the
# likeliest's.
_WRONG_FROM, _SHARE_OF_LIKELIEST = 0.45, 0.8
_SAYS_SHARE = 0.6
_BRIDGED_WORDS = 1


class Marker:
    """Its probabilities are on condition that the claim is wrong, so something is always marked."""

    def __init__(self, head: Tensors) -> None:
        self.weight, self._bias = head["marks.weight"], head["marks.bias"]

    def marked(
        self, verdict: Verdict, graph: Graph, tokens: Sequence[Token], scores: NDArray[Any]
    ) -> Verdict:
        """`scores` are the tokens' states times `weight`."""
        shares = (1 + np.tanh((scores + self._bias) / 2)) / 2
        by_node: dict[int | None, list[tuple[Token, list[float]]]] = {}
        for token, own in zip(tokens, shares.tolist(), strict=True):
            by_node.setdefault(token.node, []).append((token, own))
        wrong = _word_shares(graph.claim, [(t, own[0]) for t, own in by_node.get(0, ())])
        said = [
            _word_shares(sentence.text, [(t, own[1]) for t, own in by_node.get(number, ())])
            for number, sentence in enumerate(graph.sentences, 1)
        ]
        least = min(_WRONG_FROM, _SHARE_OF_LIKELIEST * _highest(wrong))
        return replace(
            verdict, spans=tuple(_runs(wrong, least)), source_says=_excerpt(said, verdict.deciding)
        )


_Words = list[tuple[Span, float]]


def _word_shares(text: str, tokens: Sequence[tuple[Token, float]]) -> _Words:
    by_character = [0.0] * (len(text) + 1)
    for token, share in tokens:
        by_character[token.start : token.end] = [share] * (token.end - token.start)
    words = (match.span() for match in _WORD.finditer(text))
    return [(Span(start, end), max(by_character[start:end])) for start, end in words]


def _highest(words: _Words) -> float:
    return max((share for _, share in words), default=0.0)


def _runs(words: _Words, least: float) -> list[Span]:
    runs: list[Span] = []
    last = -_BRIDGED_WORDS - 2
    for position, (word, share) in enumerate(words):
        if share >= least:
            is_joined = position - last <= _BRIDGED_WORDS + 1
            runs.append(Span(runs.pop().start, word.end) if is_joined else word)
            last = position
    return runs


def _excerpt(sentences: Sequence[_Words], deciding: Sequence[float]) -> Excerpt | None:
    """The likeliest run of words, in the sentence that both has such words and decides."""
    best = max(range(len(sentences)), key=lambda i: _highest(sentences[i]) * deciding[i])
    if not (words := sentences[best]):
        return None
    top, highest = max(words, key=lambda word: word[1])
    run = next(each for each in _runs(words, _SAYS_SHARE * highest) if each.end >= top.end)
    return Excerpt(best, run.start, run.end)

"""FEVER's annotators leave open much that a reader calls false, and the verifiers learn that.

Their convention stands for evidence from Wikipedia. For any other, the odds are shifted.
"""

import math
import re
from dataclasses import replace
from typing import NamedTuple

from fever_pipeline.core.records import LABELS, Verdict
from fever_pipeline.text.normal_forms import terms
from fever_pipeline.verification.graph import Graph
from fever_pipeline.verification.verdicts import verdict_of

_WIKIPEDIA = re.compile(r"https?://[\w.-]+\.wikipedia\.org/")
# One false alarm fails a whole answer.
_SHARE_IN_A_CONTEXT = 2 / 3


class LabelShift(NamedTuple):
    """What is added to the logits of these two labels."""

    refutes: float = 0.0
    not_enough_info: float = 0.0

    def applied(self, verdict: Verdict, graph: Graph) -> Verdict:
        if not any(self) or all(_WIKIPEDIA.match(each.source) for each in graph.sentences):
            return verdict
        said = {term for each in graph.sentences for term in terms(each.titled_text)}
        if said.isdisjoint(terms(graph.claim)):  # About something else, so it refutes nothing.
            return verdict
        share = _SHARE_IN_A_CONTEXT if graph.is_from_context else 1.0
        odds = [
            verdict.probabilities[label] * math.exp(share * shift)
            for label, shift in zip(LABELS, (0.0, *self), strict=True)
        ]
        shifted = verdict_of([each / sum(odds) for each in odds], [])
        return replace(verdict, label=shifted.label, probabilities=shifted.probabilities)


NO_SHIFT = LabelShift()

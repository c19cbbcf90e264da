"""What counts as false, and how often evidence misleads, depend on where the evidence is from.

FEVER's annotators leave open much that a reader calls false. In a document, the value that a false
claim gives often stands one row away. In a context, one false alarm fails a whole answer.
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


class Shift(NamedTuple):
    """What is added to the logits of these two labels. That leaves one winner too sure and another
    too modest, so the logits are then multiplied by the winner's `sharpness`."""

    refutes: float = 0.0
    not_enough_info: float = 0.0
    sharpness: tuple[float, float, float] = (1.0, 1.0, 1.0)


class LabelShift(NamedTuple):
    """`given` is for sentences that have no source."""

    wikipedia: Shift = Shift()
    documents: Shift = Shift()
    context: Shift = Shift()
    given: Shift = Shift()

    def applied(self, verdict: Verdict, graph: Graph) -> Verdict:
        if (shift := self._for(graph)) == Shift():
            return verdict
        said = {term for each in graph.sentences for term in terms(each.titled_text)}
        if said.isdisjoint(terms(graph.claim)):  # About something else, so it refutes nothing.
            return verdict
        odds = [
            verdict.probabilities[label] * math.exp(added)
            for label, added in zip(
                LABELS, (0.0, shift.refutes, shift.not_enough_info), strict=True
            )
        ]
        sharpness = shift.sharpness[odds.index(max(odds))]
        odds = [each**sharpness for each in odds]
        shifted = verdict_of([each / sum(odds) for each in odds], [])
        return replace(verdict, label=shifted.label, probabilities=shifted.probabilities)

    def _for(self, graph: Graph) -> Shift:
        if graph.is_from_context:
            return self.context
        if all(_WIKIPEDIA.match(each.source) for each in graph.sentences):
            return self.wikipedia
        return self.documents if any(each.source for each in graph.sentences) else self.given


NO_SHIFT = LabelShift()

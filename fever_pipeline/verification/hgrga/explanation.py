"""Why the verifier said what it did, read from the model that said it."""

from collections.abc import Sequence
from dataclasses import replace

from torch import Tensor

from fever_pipeline.core.records import LABELS, Explanation, Label, Matrix, Stance, Verdict
from fever_pipeline.verification.hgrga.graph import Graph
from fever_pipeline.verification.hgrga.model import Vectors, VerifierModel

_STANCES = {Label.SUPPORTS: "supports", Label.REFUTES: "refutes", Label.NOT_ENOUGH_INFO: "neutral"}
# Each takes two more passes. Of a whole context, only the likeliest to decide are tried.
_MOST_TRIED = 10


def explained(
    model: VerifierModel, graphs: Sequence[Graph], verdicts: Sequence[Verdict]
) -> list[Verdict]:
    tried = list(map(_to_try, graphs, verdicts))
    variants = list(map(_variants, graphs, tried))
    vectors = model.encode([variant for each in variants for variant in each])
    return [
        replace(verdict, explanation=_explanation(model, its_variants, its_tried, vectors))
        for verdict, its_variants, its_tried in zip(verdicts, variants, tried, strict=True)
    ]


def _to_try(graph: Graph, verdict: Verdict) -> list[int]:
    positions = range(len(graph.sentences))
    deciding = verdict.deciding or [0.0] * len(positions)
    return sorted(positions, key=lambda i: -deciding[i])[:_MOST_TRIED]


def _variants(graph: Graph, tried: list[int]) -> list[Graph]:
    """The graph; then each tried sentence alone; then the graph without each."""
    without = [graph.only([j for j in range(len(graph.sentences)) if j != i]) for i in tried]
    return [graph, *(graph.only([i]) for i in tried), *without]


def _explanation(
    model: VerifierModel, variants: list[Graph], tried: list[int], vectors: Vectors
) -> Explanation:
    graph, count = variants[0], len(variants[0].sentences)
    if not count:
        return Explanation((), (), (), ())
    verdict, *others = model.verdicts(variants, vectors)
    alone = {i: each.label for i, each in zip(tried, others, strict=False)}
    effects = {i: _distance(verdict, v) for i, v in zip(tried, others[len(tried) :], strict=True)}
    total = sum(effects.values())
    reasoning, _ = model.reason([graph], vectors)
    rounds = [] if reasoning.agreement is None else list(reasoning.agreement[0])
    votes = rounds[-1][:, LABELS.index(verdict.label)].tolist() if rounds else [1.0] * count
    stances = tuple(
        Stance(
            _STANCES[alone.get(i, Label.NOT_ENOUGH_INFO)],
            weight=round(effects.get(i, 0.0) / total if total else 1 / count, 4),
            read=True,
            removal_effect=round(effects.get(i, 0.0), 4),
            routing_weight=round(votes[i] / sum(votes), 4),
        )
        for i in range(count)
    )
    attention = {kind: _matrix(each[0]) for kind, each in reasoning.attention.items()}
    return Explanation(
        stances,
        attention.get("claim_evidence", attention.get("homogeneous", ())),
        attention.get("evidence_evidence", ()),
        tuple(map(_matrix, rounds)),
    )


def _distance(one: Verdict, other: Verdict) -> float:
    """Total variation: the share of probability that moved."""
    return sum(abs(one.probabilities[label] - other.probabilities[label]) for label in LABELS) / 2


def _matrix(values: Tensor) -> Matrix:
    return tuple(tuple(round(value, 4) for value in row) for row in values.tolist())

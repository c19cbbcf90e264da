"""Why the verifier said what it did, read from the model that said it."""

from collections.abc import Sequence
from dataclasses import replace

import torch
from torch import Tensor

from fever_pipeline.core.records import LABELS, Explanation, Label, Matrix, Stance, Verdict
from fever_pipeline.formats.record_json import as_matrix
from fever_pipeline.verification.graph import Graph
from fever_pipeline.verification.model import Vectors, VerifierModel
from fever_pipeline.verification.verdicts import NO_EVIDENCE

_STANCES = {Label.SUPPORTS: "supports", Label.REFUTES: "refutes", Label.NOT_ENOUGH_INFO: "neutral"}
_SET_ASIDE = Stance("neutral", weight=0.0, read=False, removal_effect=0.0, routing_weight=0.0)


def explained_verdicts(
    model: VerifierModel, graphs: Sequence[Graph], sizes: Sequence[int]
) -> list[Verdict]:
    """`sizes` counts each claim's evidence, with the sentences that its graph leaves out."""
    variants = [_variants(graph) for graph in graphs]
    vectors = model.encode([variant for each in variants for variant in each])
    return [
        _explain(model, each, size, vectors) for each, size in zip(variants, sizes, strict=True)
    ]


def _variants(graph: Graph) -> list[Graph]:
    """The graph; then each sentence alone; then the graph without each sentence."""
    each = range(len(graph.sentences))
    without = [graph.only([j for j in each if j != i]) for i in each]
    return [graph, *(graph.only([i]) for i in each), *without]


def _explain(model: VerifierModel, variants: list[Graph], size: int, vectors: Vectors) -> Verdict:
    graph, count = variants[0], len(variants[0].sentences)
    if not count:
        return replace(NO_EVIDENCE, explanation=Explanation((), (), (), ()))
    verdict, *others = model.verdicts(variants, vectors)
    effects = [_distance(verdict, without) for without in others[count:]]
    reasoning, _ = model.reason([graph], vectors)
    rounds = (
        torch.zeros(0, count, len(LABELS))
        if reasoning.agreement is None
        else reasoning.agreement[0]
    )
    votes = rounds[-1, :, LABELS.index(verdict.label)].tolist() if len(rounds) else [1.0] * count

    stances = [_SET_ASIDE] * size
    for i, position in enumerate(graph.positions):
        stances[position] = Stance(
            _STANCES[others[i].label],
            weight=round(effects[i] / sum(effects) if sum(effects) else 1 / count, 4),
            read=True,
            removal_effect=round(effects[i], 4),
            routing_weight=round(votes[i] / sum(votes), 4),
        )
    agreement = torch.zeros(len(rounds), size, len(LABELS))
    agreement[:, list(graph.positions)] = rounds.float().cpu()
    attention = reasoning.attention
    explanation = Explanation(
        tuple(stances),
        _in_evidence_order(
            attention.get("claim_evidence", attention.get("homogeneous")), graph, size
        ),
        _in_evidence_order(attention.get("evidence_evidence"), graph, size),
        tuple(map(as_matrix, agreement.tolist())),
    )
    return replace(verdict, explanation=explanation)


def _distance(one: Verdict, other: Verdict) -> float:
    """Total variation: the share of probability that moved."""
    return sum(abs(one.probabilities[label] - other.probabilities[label]) for label in LABELS) / 2


def _in_evidence_order(attention: Tensor | None, graph: Graph, size: int) -> Matrix:
    if attention is None:
        return ()
    nodes = torch.tensor([0, *(position + 1 for position in graph.positions)])
    whole = torch.zeros(size + 1, size + 1)
    whole[nodes[:, None], nodes] = attention[0].float().cpu()
    return as_matrix(whole.tolist())

"""A head's numbers as verdicts."""

from collections.abc import Iterable, Sequence

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS, Label, Verdict
from fever_pipeline.verification.graph import Graph

NO_EVIDENCE = Verdict(
    Label.NOT_ENOUGH_INFO, {label: float(label is Label.NOT_ENOUGH_INFO) for label in LABELS}
)


def verdict_of(shares: list[float], deciding: list[float]) -> Verdict:
    if not all(0 <= share <= 1 for share in shares):
        raise FeverError("The verifier's output is not a number. Try --device cpu, or retrain it.")
    probabilities = {label: round(p, 6) for label, p in zip(LABELS, shares, strict=True)}
    rounded = tuple(round(share, 4) for share in deciding)
    return Verdict(LABELS[shares.index(max(shares))], probabilities, deciding=rounded)


def with_empty_graphs(graphs: Sequence[Graph], judged: Iterable[Verdict]) -> list[Verdict]:
    """`judged` are the verdicts of the graphs that have sentences."""
    remaining = iter(judged)
    return [next(remaining) if graph.sentences else NO_EVIDENCE for graph in graphs]

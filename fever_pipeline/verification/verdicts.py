"""A model's numbers as verdicts."""

from collections.abc import Sequence

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS, Label, Sentence, Verdict

NO_EVIDENCE = Verdict(
    Label.NOT_ENOUGH_INFO, {label: float(label is Label.NOT_ENOUGH_INFO) for label in LABELS}
)


def verdict_of(shares: Sequence[float], deciding: Sequence[float] = ()) -> Verdict:
    if not all(0 <= share <= 1 for share in shares):
        raise FeverError("The verifier's output is not a number. Try --device cpu, or retrain it.")
    probabilities = {label: round(p, 6) for label, p in zip(LABELS, shares, strict=True)}
    rounded = tuple(round(share, 4) for share in deciding)
    return Verdict(LABELS[shares.index(max(shares))], probabilities, deciding=rounded)


def for_given(verdict: Verdict, read: Sequence[Sentence], given: Sequence[Sentence]) -> Verdict:
    """A verdict on the sentences `read`, in the order `given`. A repeat counts as its twin."""
    numbers = {(each.title, each.text): i for i, each in enumerate(read)}
    return verdict.rearranged([numbers.get((each.title, each.text)) for each in given])

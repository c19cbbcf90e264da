"""Which of one verifier's verdicts go to another, and what comes of the two."""

from dataclasses import replace

from fever_pipeline.core.records import Label, Verdict

# Above this, a large model changed few verdicts for the better, at nearly twice the time.
_SURE_FROM = 0.7


def is_doubtful(verdict: Verdict) -> bool:
    return verdict.confidence < _SURE_FROM


def overruled(first: Verdict, second: Verdict, has_two_labels: bool) -> Verdict:
    """The second's verdict. Where it says less than the first did, the first fills it in."""
    if has_two_labels:
        second = _with_three_labels(second, first)
    if second.deciding or not first.deciding:
        return second
    return replace(
        second, deciding=first.deciding, spans=first.spans, source_says=first.source_says
    )


def _with_three_labels(second: Verdict, first: Verdict) -> Verdict:
    """What is not supported is refuted or uncovered, as the first verifier has it."""
    others = Label.REFUTES, Label.NOT_ENOUGH_INFO
    scale = (1 - second.support) / max(sum(first.probabilities[each] for each in others), 1e-9)
    shares = {each: round(scale * first.probabilities[each], 6) for each in others}
    if not any(shares.values()):
        return second
    label = second.label if second.label is Label.SUPPORTS else max(others, key=shares.__getitem__)
    return replace(second, label=label, probabilities={**second.probabilities, **shares})

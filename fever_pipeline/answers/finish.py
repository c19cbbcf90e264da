"""From the results of a plan's claims to the result of its text."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from fever_pipeline.answers.plan import Plan, Planned
from fever_pipeline.core.records import Label, Result, Span, Statement, TextResult, Verdict
from fever_pipeline.statements.split import YES_OR_NO
from fever_pipeline.text.alignment import carried_over


@dataclass(frozen=True)
class Rules:
    """How probabilities become labels. None of this changes a probability.

    With a `threshold`, a statement is supported when the probability of that is at least so high.
    With `max_risk`, a text is flagged exactly when its risk is higher.
    """

    threshold: float | None = None
    max_risk: float | None = None


NOT_YET = "not checked yet"


def finish(
    plan: Plan,
    results: Sequence[Result | None],
    rules: Rules,
    risk_of: Callable[[Sequence[float]], float],
    has_context: bool,
) -> TextResult:
    """`results` follow the plan's claims. One that has none is unchecked, and leaves no risk."""
    verdicts = [each.verdict for each in results if each]
    is_whole = verdicts and len(verdicts) == len(results)
    risk = round(risk_of([each.support for each in verdicts]), 4) if is_whole else None
    labels, found = iter(_labels(verdicts, rules, risk)), iter(results)
    statements = []
    for part in plan.parts:
        if part.claim is None:
            statements.append(part.statement)
        elif result := next(found):
            statements.append(_finished(part, result, next(labels), has_context))
        else:
            statements.append(replace(part.statement, skipped=NOT_YET, unchecked=True))
    return TextResult(tuple(statements), risk=risk)


def _labels(verdicts: Sequence[Verdict], rules: Rules, risk: float | None) -> list[Label]:
    labels = [
        each.label if rules.threshold is None else _at_threshold(each, rules.threshold)
        for each in verdicts
    ]
    if rules.max_risk is None or risk is None:
        return labels
    if risk <= rules.max_risk:
        return [Label.SUPPORTS] * len(labels)
    if set(labels) == {Label.SUPPORTS}:
        weakest = min(range(len(labels)), key=lambda i: verdicts[i].support)
        labels[weakest] = Label.NOT_ENOUGH_INFO
    return labels


def _at_threshold(verdict: Verdict, threshold: float) -> Label:
    if verdict.support >= threshold:
        return Label.SUPPORTS
    return Label.REFUTES if verdict.label is Label.REFUTES else Label.NOT_ENOUGH_INFO


def _finished(planned: Planned, result: Result, label: Label, has_context: bool) -> Statement:
    statement, verdict, claim = planned.statement, result.verdict, result.claim.text
    if statement.unclear_subject and _is_about_anything(result, has_context):
        label = Label.NOT_ENOUGH_INFO
    wrong = () if label is Label.SUPPORTS else verdict.spans or (Span(0, len(claim)),)
    says = verdict.source_says if label is Label.REFUTES else None
    verdict = replace(verdict, label=label, spans=wrong, source_says=says)
    found = filter(None, (carried_over((s.start, s.end), claim, statement.text) for s in wrong))
    spans = tuple(Span(statement.start + start, statement.start + end) for start, end in found)
    if wrong and not spans:
        spans = (Span(statement.start, statement.end),)
    return replace(statement, result=replace(result, verdict=verdict), spans=spans)


def _is_about_anything(result: Result, has_context: bool) -> bool:
    """A bare yes is, and so is a "he" that one of a corpus's many sources happens to fit."""
    sources = {each.source for each in result.evidence}
    has_one_topic = has_context or (len(sources) == 1 and "" not in sources)
    return bool(YES_OR_NO.fullmatch(result.claim.text)) or not has_one_topic

"""What a verdict means, in words that are no surer than the verifier."""

from typing import NamedTuple

from fever_pipeline.core.records import Label, Misquote, Result, Verdict
from fever_pipeline.report.findings import Findings, percent

_SURE_FROM = 0.6
MISQUOTES = {
    Misquote.WORDS: "the quotation is not word for word",
    Misquote.SPEAKER: "the source gives these words to someone else",
    Misquote.NOT_FOUND: "this quotation was not found in the source",
}


class Meaning(NamedTuple):
    """Without `is_the_models`, a rule gave the label, and its probability is no confidence."""

    words: str
    is_the_models: bool = True


def is_hesitant(verdict: Verdict) -> bool:
    return not verdict.misquoted and (verdict.is_close_call or verdict.confidence < _SURE_FROM)


def meaning(result: Result, findings: Findings, has_evidence: bool, is_unclear: bool) -> Meaning:
    verdict = result.verdict
    if verdict.misquoted and verdict.label is not Label.SUPPORTS:
        return Meaning(f"{MISQUOTES[verdict.misquoted].capitalize()}.", False)
    if verdict.confidence < max(verdict.probabilities.values()) or verdict.misquoted:
        return Meaning(_rule(verdict, findings, is_unclear), False)
    if verdict.label is not Label.NOT_ENOUGH_INFO:
        what = "so" if verdict.label is Label.SUPPORTS else "otherwise"
        if is_hesitant(verdict):
            return Meaning(f"The source may say {what}, but this is a close call: read it.")
        return Meaning(f"The source says {what}.")
    if not has_evidence:
        return Meaning(
            f"Nothing about this was found in {findings.corpus}. That does not make it false: "
            "check it against a source that covers it."
        )
    if is_hesitant(verdict):
        return Meaning("The source may not bear this out, but this is a close call: read it.")
    return Meaning(
        "The sentences found neither confirm nor contradict this. That does not make it false."
    )


def _rule(verdict: Verdict, findings: Findings, is_unclear: bool) -> str:
    passes = verdict.label is Label.SUPPORTS
    chance = f"It is supported with a probability of {percent(verdict.support)}"
    if is_unclear and not passes:
        return "It cannot be judged, since nothing says whom or what it is about."
    if findings.max_risk is not None and (passes or findings.threshold is None):
        limit = f"your limit of {percent(findings.max_risk)}"
        if passes:
            return f"{chance}. It passes because the whole text's risk is within {limit}."
        return f"{chance}. It is the weakest statement of a text whose risk is above {limit}."
    if findings.threshold is not None and passes == (verdict.support >= findings.threshold):
        side = "reaches" if passes else "is below"
        return f"{chance}, which {side} your threshold of {percent(findings.threshold)}."
    return f"{chance}."

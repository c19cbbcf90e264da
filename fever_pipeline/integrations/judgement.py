"""An answer's result in the three things that every evaluator wants: a pass, a score, a reason."""

from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import OUTCOME_OF_LABEL, Context, Label, Outcome

if TYPE_CHECKING:
    from fever_pipeline.pipeline.pipeline import Pipeline

NAME = "faithfulness"


class Judgement(NamedTuple):
    """`score` is the share of the statements that are supported. A refusal has 1, and an answer
    that could not be checked 0."""

    passed: bool
    score: float
    reason: str

    @classmethod
    def of_row(cls, row: dict[str, Any]) -> "Judgement":
        """From an audit's row. It needs none of our dependencies, so DeepEval can use it."""
        passed = row["outcome"] in (Outcome.SUPPORTED, Outcome.DECLINED)
        share = row["supported_share"]
        problems = filter(None, map(_problem, row["statements"]))
        reason = "\n".join([f"The answer is {row['outcome']}.", *problems])
        return cls(passed, float(passed) if share is None else share, reason)


def judged(
    answer: str, context: Context | None, question: str | None, pipeline: "Pipeline | None" = None
) -> Judgement:
    from fever_pipeline.formats.schema import TextFields

    if context is None:
        raise FeverError(
            "There is no context to check the answer against. Pass what was retrieved."
        )
    result = (pipeline or _shared_pipeline()).check_text(answer, context, question=question)
    return Judgement.of_row(TextFields.of_text(result).row())


def assert_faithful(
    answer: str, context: Context, question: str | None = None, pipeline: "Pipeline | None" = None
) -> None:
    """Fail a test unless the context supports the answer, or the answer only declines."""
    __tracebackhide__ = True
    if not (judgement := judged(answer, context, question, pipeline)).passed:
        raise AssertionError(judgement.reason)


@cache
def _shared_pipeline() -> "Pipeline":
    from fever_pipeline.pipeline.pipeline import Pipeline

    return Pipeline()


def _problem(statement: dict[str, Any]) -> str:
    text, start = statement["text"], statement["start"]
    if statement.get("unchecked"):
        return f'unchecked ({statement["skipped"]}): "{text}"'
    if not statement.get("spans"):
        return ""
    words = ", ".join(
        f'"{text[s["start"] - start : s["end"] - start]}"' for s in statement["spans"]
    )
    says = f'; the source says "{own["text"]}"' if (own := statement["source_says"]) else ""
    return f'{OUTCOME_OF_LABEL[Label(statement["predicted_label"])]}: {words} in "{text}"{says}'

"""The API's bodies. A request holds text and options alone: never a path, a URL or a stage."""

from typing import Annotated, Any, Self

from fastapi.openapi.models import Example
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, create_model, model_validator

from fever_pipeline.formats.schema import ClaimRow, TextFields
from fever_pipeline.server.limits import LIMITS
from fever_pipeline.text.claims import claim_problem, has_half_a_character

EXAMPLES: dict[str, Example] = {
    "claim": {"summary": "A claim", "value": {"claim": "Paris is in Spain."}},
    "text": {
        "summary": "A text, statement by statement",
        "value": {"text": "Mars has two moons. It is the largest planet."},
    },
    "context": {
        "summary": "An answer, against its own context",
        "value": {
            "question": "How long do I have to return it?",
            "text": "60 days.",
            "context": [{"title": "Returns", "text": "Returns are accepted for 30 days."}],
        },
    },
}


def _checkable(claim: str) -> str:
    if problem := claim_problem(claim):
        raise ValueError(problem)
    return claim


def _whole_characters(value: Any) -> Any:
    if has_half_a_character("".join(_strings(value))):
        raise ValueError("it holds half of a character. Send it as UTF-8.")
    return value


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        parts = [*value, *value.values()] if isinstance(value, dict) else value
        return [each for part in parts for each in _strings(part)]
    return [str(value)]


def _context(value: Any) -> Any:
    items = value if isinstance(value, list) else [value]
    if value is not None and not all(isinstance(each, str | dict) for each in items):
        raise ValueError("write a string, or a list of strings or of objects.")
    return _whole_characters(value)


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is empty. Give it at least one statement.")
    return text


Text = Annotated[str, AfterValidator(_whole_characters)]
ClaimText = Annotated[str, AfterValidator(_checkable)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Options(BaseModel):
    model_config = ConfigDict(extra="forbid")

    threshold: Share | None = Field(
        None, description="A statement is supported at this probability or more."
    )
    max_risk: Share | None = Field(None, description="A text is flagged above this `risk`.")


class CheckRequest(_Options):
    """Give exactly one of `claim`, `claims` and `text`."""

    claim: ClaimText | None = Field(None, description="One statement, checked as it is.")
    claims: Annotated[list[ClaimText], Field(min_length=1, max_length=LIMITS.claims)] | None = (
        Field(None, description="Several such statements.")
    )
    text: Annotated[Text, AfterValidator(_not_blank)] | None = Field(
        None, description="An article or an answer, to check statement by statement."
    )
    question: Text | None = Field(None, description="The question that it replies to.")
    context: Annotated[Any, AfterValidator(_context)] = Field(
        None,
        description="Sources to check against, in place of the server's corpus. Not kept. A "
        "string, "
        "or a list of strings, of objects with a `text` and perhaps a `title`, or of other "
        "records.",
    )
    explain: bool = Field(False, description="Add an `explanation`. Several times slower.")
    min_confidence: Share | None = Field(
        None, description="Verdicts below this probability get `needs_review`."
    )

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if sum(given is not None for given in (self.claim, self.claims, self.text)) != 1:
            raise ValueError("give exactly one of `claim`, `claims` and `text`.")
        if self.text is None and (self.threshold, self.max_risk) != (None, None):
            raise ValueError("`threshold` and `max_risk` are for a `text`. Leave them out.")
        return self


_only_for_a_text: dict[str, Any] = {
    name: (field.annotation, Field(None, description=field.description))
    for name, field in TextFields.model_fields.items()
}
CheckResponse = create_model(
    "CheckResponse",
    __doc__="All but `results` are for a `text`.",
    results=(list[ClaimRow], Field(description="One for each claim or checked statement.")),
    **_only_for_a_text,
)


class AuditRequest(_Options):
    answers: Annotated[list[dict[str, Any]], Field(min_length=1, max_length=LIMITS.answers)] = (
        Field(
            description="Rows as `fever audit` reads them: `answer`, `context`, and perhaps "
            "`question` "
            "and `id`.",
            examples=[[{"id": "a", "answer": "Returns are free.", "context": "Returns cost $5."}]],
        )
    )


class AuditRow(TextFields):
    id: int | str = Field(description="The row's own, or its place from 1.")


class AuditResponse(BaseModel):
    results: list[AuditRow] = Field(description="One for each answer, in order.")
    summary: dict[str, Any] = Field(description="What `fever audit --summary` writes.")


class Health(BaseModel):
    status: str = Field(description='Always "ok".')
    corpus: str = Field(description="What verdicts are according to.")
    waiting: int = Field(description="Claims in the queue.")
    batches: int = Field(description="Batches run so far.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, and the fix.")

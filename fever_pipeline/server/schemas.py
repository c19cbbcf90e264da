"""The API's bodies. A request holds text and options alone: never a path, a URL or a stage."""

from typing import Annotated, Self

from fastapi.openapi.models import Example
from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from fever_pipeline.core.records import Explanation, Label, Sentence
from fever_pipeline.server.limits import LIMITS
from fever_pipeline.text.claims import claim_problem

EXAMPLES: dict[str, Example] = {
    "claim": {"summary": "A claim", "value": {"claim": "Paris is in Spain."}},
    "text": {
        "summary": "A text, statement by statement",
        "value": {"text": "Mars has two moons. It is the largest planet."},
    },
    "context": {
        "summary": "An answer, against its own context",
        "value": {
            "text": "You can return it within 60 days.",
            "context": [{"title": "Returns", "text": "Returns are accepted for 30 days."}],
        },
    },
}
_SENTENCES = (
    "The evidence, best first. `text` is what the models read, and `quote` the source's own words "
    "where they differ. `page` and `line` (from 0) identify it; `title`, `source`, `place` and "
    "`source_line` (from 1) cite it. `score` is its relevance, and `deciding` the probability that "
    "it decides the claim. In a context, it stands at `start:end` in item number `passage`."
)
_LABEL = "What the evidence shows. NOT ENOUGH INFO means that it does not settle the claim."
_PROBABILITIES = "The probability of each verdict."
_START, _END = "Where it starts in the text, in characters.", "Where it ends, exclusive."
_UNCLEAR = "Present if a pronoun or a missing subject could not be filled in."


def _checkable(claim: str) -> str:
    if problem := claim_problem(claim):
        raise ValueError(problem)
    return claim


def _whole_characters(text: str) -> str:
    if any("\ud800" <= character <= "\udfff" for character in text):
        raise ValueError("the text holds half of a character. Send it as UTF-8.")
    return text


Text = Annotated[str, AfterValidator(_whole_characters)]
ClaimText = Annotated[str, AfterValidator(_checkable)]


class Passage(BaseModel):
    title: Text = Field("", description="What the text is about, such as its heading.")
    text: Text = Field(description="Plain text, Markdown or HTML.")


class CheckRequest(BaseModel):
    """Give exactly one of `claim`, `claims` and `text`."""

    model_config = ConfigDict(extra="forbid")

    claim: ClaimText | None = Field(None, description="One statement, checked as it is.")
    claims: Annotated[list[ClaimText], Field(min_length=1, max_length=LIMITS.claims)] | None = (
        Field(None, description="Several such statements.")
    )
    text: Text | None = Field(None, description="An article, to check sentence by sentence.")
    context: Text | list[Text | Passage] | None = Field(
        None, description="Sources to check against, in place of the server's corpus. Not kept."
    )
    explain: bool = Field(False, description="Add an `explanation`. Several times slower.")
    min_confidence: float | None = Field(
        None, ge=0, le=1, description="Verdicts below this probability get `needs_review`."
    )

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if sum(given is not None for given in (self.claim, self.claims, self.text)) != 1:
            raise ValueError("give exactly one of `claim`, `claims` and `text`.")
        return self


class CheckedClaim(BaseModel):
    id: int = Field(description="Its place among the request's claims, from 1.")
    claim: str = Field(description="What was checked.")
    text: str | None = Field(None, description="For a text: the sentence as it was written.")
    start: int | None = Field(None, description=_START)
    end: int | None = Field(None, description=_END)
    unclear_subject: bool | None = Field(None, description=_UNCLEAR)
    corpus: str = Field(description="What the verdict is according to.")
    predicted_label: Label = Field(description=_LABEL)
    probabilities: dict[Label, float] = Field(description=_PROBABILITIES)
    needs_review: bool | None = Field(None, description="Whether it is below `min_confidence`.")
    predicted_pages: list[str] = Field(description="The ids of the pages that were searched.")
    predicted_evidence: list[tuple[str, int]] = Field(description="Each sentence's page and line.")
    sentences: list[Sentence] = Field(description=_SENTENCES)
    explanation: Explanation | None = Field(None, description="What the model did, if asked for.")


class Part(BaseModel):
    """A part of a text: a statement that was checked, or words that were `skipped`."""

    start: int = Field(description=_START)
    end: int = Field(description=_END)
    text: str = Field(description="Its words, as written.")
    skipped: str | None = Field(None, description="Why it was not checked.")
    checked_as: str | None = Field(None, description="The statement with its subject filled in.")
    unclear_subject: bool | None = Field(None, description=_UNCLEAR)
    predicted_label: Label | None = Field(None, description=_LABEL)
    probabilities: dict[Label, float] | None = Field(None, description=_PROBABILITIES)
    sentences: list[Sentence] | None = Field(None, description=_SENTENCES)


class CheckResponse(BaseModel):
    """All but `results` are for a `text`."""

    results: list[CheckedClaim] = Field(description="One for each claim or checked statement.")
    predicted_label: Label | None = Field(
        None, description="The worst of the statements' verdicts."
    )
    supported_share: float | None = Field(None, description="Of the statements that were checked.")
    statements: list[Part] | None = Field(None, description="Every part of the text, in order.")


class Health(BaseModel):
    status: str = Field(description='Always "ok".')
    corpus: str = Field(description="What verdicts are according to.")
    waiting: int = Field(description="Claims in the queue.")
    batches: int = Field(description="Batches run so far.")


class Refusal(BaseModel):
    detail: str = Field(description="The cause, and the fix.")

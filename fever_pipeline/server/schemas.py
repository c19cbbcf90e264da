"""The API's bodies. A request holds text and options alone: never a path, a URL or a stage."""

from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from fever_pipeline.core.records import Explanation, Label, Sentence
from fever_pipeline.text.claims import claim_problem

MAX_CLAIMS = 100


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
    title: Text = ""
    text: Text


class CheckRequest(BaseModel):
    """Give exactly one of `claim`, `claims` and `text`."""

    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"claim": "Paris is in Spain."}]}
    )

    claim: ClaimText | None = None
    claims: Annotated[list[ClaimText], Field(min_length=1, max_length=MAX_CLAIMS)] | None = None
    text: Text | None = Field(None, description="An article, to check sentence by sentence.")
    context: Text | list[Text | Passage] | None = Field(
        None, description="Sources to check against, in place of the server's corpus."
    )
    explain: bool = False
    min_confidence: float | None = Field(None, ge=0, le=1)

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if sum(given is not None for given in (self.claim, self.claims, self.text)) != 1:
            raise ValueError("give exactly one of `claim`, `claims` and `text`.")
        return self


class CheckedClaim(BaseModel):
    id: int
    claim: str
    text: str | None = Field(None, description="For a text: the sentence as it was written.")
    start: int | None = None
    end: int | None = None
    unclear_subject: bool | None = None
    corpus: str = Field(description="What the verdict is according to.")
    predicted_label: Label
    probabilities: dict[Label, float]
    needs_review: bool | None = None
    predicted_pages: list[str]
    predicted_evidence: list[tuple[str, int]]
    sentences: list[Sentence]
    explanation: Explanation | None = None


class Part(BaseModel):
    """A part of a text: a statement that was checked, or words that were `skipped`."""

    start: int
    end: int
    text: str
    skipped: str | None = None
    checked_as: str | None = None
    unclear_subject: bool | None = None
    predicted_label: Label | None = None
    probabilities: dict[Label, float] | None = None
    sentences: list[Sentence] | None = None


class CheckResponse(BaseModel):
    """All but `results` are for a `text`."""

    results: list[CheckedClaim]
    predicted_label: Label | None = None
    supported_share: float | None = None
    statements: list[Part] | None = None


class Health(BaseModel):
    status: str
    corpus: str
    waiting: int = Field(description="Claims in the queue.")
    batches: int = Field(description="Batches run so far.")


class Refusal(BaseModel):
    detail: str

"""The records as JSON: one description for the cache, for files and for the API.

A field that was not set is left out of a row, and one that was set to None is written as null.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Any, Self

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, WrapSerializer

from fever_pipeline.core.records import (
    LABELS,
    Citation,
    Claim,
    Excerpt,
    Explanation,
    Label,
    Misquote,
    Outcome,
    Result,
    Sentence,
    Setting,
    Span,
    Statement,
    TextResult,
    Verdict,
)
from fever_pipeline.formats.fields import Row
from fever_pipeline.text.alignment import carried_over


def _without_defaults(record: Sentence | Setting, serialize: Any) -> Any:
    """Every sentence has a `score`, even of 0."""
    blank = vars(Setting() if isinstance(record, Setting) else Sentence("", 0, ""))
    always = ("page", "line", "text", "score")
    return {
        k: v for k, v in serialize(record).items() if k in always or vars(record)[k] != blank[k]
    }


Sentences = Annotated[
    Sequence[Annotated[Sentence, WrapSerializer(_without_defaults)]],
    Field(
        description="The evidence, best first. `text` is what the models read, and `quote` the "
        "source's own words where they differ. `page` and `line` (from 0) identify it; `title`, "
        "`source`, `place` and `source_line` (from 1) cite it. `score` is its relevance, and "
        "`deciding` the probability that it decides the claim. In a context, it stands at "
        "`start:end` in item number `passage`."
    ),
]
SENTENCES: TypeAdapter[Sequence[Sentence]] = TypeAdapter(Sentences)


class _Fields(BaseModel):
    # A command uses few of these, and building them all would slow its start.
    model_config = ConfigDict(defer_build=True)

    def row(self) -> Row:
        return self.model_dump(mode="json", exclude_unset=True)


class VerdictFields(_Fields):
    predicted_label: Label = Field(
        description="What the evidence shows. NOT ENOUGH INFO means that it does not settle it."
    )
    probabilities: dict[Label, float] = Field(description="The probability of each verdict.")
    close_call: bool = Field(False, description="Whether it might well be supported, or not.")
    spans: Sequence[Span] = Field((), description="Unless it is supported, the words at fault.")
    source_says: Excerpt | None = Field(
        None,
        description="If it is refuted, the words against it in the `sentences` item numbered "
        "`sentence`. They stand at `start:end` of the context's item number `passage`, or where "
        "that is null, of the sentence's `text`.",
    )
    misquoted: Misquote | None = Field(
        None, description="Present if a quotation gave the label: what is wrong with it."
    )
    verified_by: str = Field("", description="Present with a second look: the model that gave it.")
    needs_review: bool | None = Field(None, description="Whether it is below `min_confidence`.")
    explanation: Explanation | None = Field(None, description="What the model did, if asked for.")

    @classmethod
    def of_verdict(cls, verdict: Verdict, min_confidence: float | None = None, **own: Any) -> Self:
        fields: Row = {
            "predicted_label": verdict.label,
            "probabilities": {label: verdict.probabilities[label] for label in LABELS},
            "close_call": verdict.is_close_call,
            "spans": verdict.spans,
            "source_says": verdict.source_says,
            **if_present(misquoted=verdict.misquoted, verified_by=verdict.verified_by),
        }
        if min_confidence is not None:
            fields["needs_review"] = verdict.confidence < min_confidence
        if verdict.explanation:
            fields["explanation"] = verdict.explanation
        return cls(**fields | own)

    def verdict(self) -> Verdict:
        marks = tuple(self.spans), self.source_says, self.misquoted, self.verified_by
        return Verdict(self.predicted_label, self.probabilities, self.explanation, (), *marks)


class CachedVerdict(VerdictFields):
    deciding: tuple[float, ...] = ()

    def verdict(self) -> Verdict:
        return replace(super().verdict(), deciding=self.deciding)


class EvidenceFields(_Fields):
    predicted_evidence: list[tuple[str, int]] = Field(description="Each sentence's page and line.")
    sentences: Sentences

    @classmethod
    def of_evidence(cls, evidence: Sequence[Sentence]) -> "EvidenceFields":
        pointers = [(each.page, each.line) for each in evidence if each.page]
        return EvidenceFields(predicted_evidence=pointers, sentences=evidence)


class _Place(_Fields):
    start: int = Field(description="Where it starts in the text, in characters.")
    end: int = Field(description="Where it ends, exclusive.")
    text: str = Field(description="Its words, as written.")


class SkippedPart(_Place):
    skipped: str = Field(description="Why it was not checked.")
    unchecked: bool = Field(False, description="Present if it asserts something all the same.")

    def statement(self, number: int) -> Statement:
        return Statement(self.start, self.end, self.text, None, self.skipped, False, self.unchecked)


class CheckedPart(VerdictFields, _Place):
    """Its `spans` are offsets into the whole text."""

    checked_as: str = Field(description="Its words without markup or citation marks.")
    setting: Annotated[Setting, WrapSerializer(_without_defaults)] = Field(
        Setting(), description="What it was read with."
    )
    unclear_subject: bool = Field(False, description="Present if nothing says what it is about.")
    citations: Sequence[Citation] = Field((), description="The passages that it cites, if any.")
    sentences: Sentences

    def statement(self, number: int) -> Statement:
        claim, verdict = Claim(number, self.checked_as, self.setting), self.verdict()
        own = ((each.start - self.start, each.end - self.start) for each in self.spans)
        found = filter(None, (carried_over(each, self.text, claim.text) for each in own))
        in_claim = tuple(Span(*each) for each in found)
        return Statement(
            self.start,
            self.end,
            self.text,
            Result(claim, (), tuple(self.sentences), replace(verdict, spans=in_claim)),
            unclear_subject=self.unclear_subject,
            spans=verdict.spans,
            citations=tuple(self.citations),
        )


class _Asked(_Fields):
    id: int | str = Field(description="Its id, or its place among the claims, from 1.")
    claim: str = Field(description="What was checked.")
    predicted_pages: list[str] = Field(description="The ids of the pages that were searched.")


class ClaimRow(VerdictFields, EvidenceFields, _Asked):
    """All that was found for one claim. The fields after `corpus` are for one from a text."""

    corpus: str = Field("", description="What the verdict is according to.")
    gaps: Sequence[str] = Field((), description="Present if some of the sources were unreadable.")
    text: str = Field("", description="The statement as written. `spans` count in the whole text.")
    start: int = Field(0, description="Where it starts in the text, in characters.")
    end: int = Field(0, description="Where it ends, exclusive.")
    unclear_subject: bool = Field(False, description="Present if nothing says what it is about.")
    outcome: Outcome | None = Field(None, description="That of the whole text.")
    skipped_parts: list[SkippedPart] = Field([], description="Those since the last statement.")

    @classmethod
    def of_result(cls, result: Result, min_confidence: float | None = None, **own: Any) -> Self:
        asked = {"id": result.claim.id, "claim": result.claim.text, "predicted_pages": result.pages}
        found = dict(EvidenceFields.of_evidence(result.evidence))
        return cls.of_verdict(result.verdict, min_confidence, **asked, **found, **own)


class TextFields(_Fields):
    outcome: Outcome = Field(
        description="`declined` if it only refuses or greets, and `unchecked` if it asserts "
        "something that could not be checked."
    )
    predicted_label: Label | None = Field(
        description="The worst of the statements' verdicts; null if declined or unchecked."
    )
    supported_share: float | None = Field(description="Of the statements checked; null likewise.")
    risk: float | None = Field(description="The probability that something in it is wrong.")
    checked_against: str = Field(description="What the verdicts are according to.")
    gaps: Sequence[str] = Field((), description="Present if some of the sources were unreadable.")
    statements: list[CheckedPart | SkippedPart] = Field(description="Every part, in order.")

    @classmethod
    def of_text(cls, result: TextResult, min_confidence: float | None = None) -> "TextFields":
        share = result.supported_share
        return TextFields(
            outcome=result.outcome,
            predicted_label=result.label,
            supported_share=None if share is None else round(share, 4),
            risk=result.risk,
            checked_against=result.checked_against,
            statements=[part_fields(each, min_confidence) for each in result.statements],
            **if_present(gaps=result.gaps),
        )

    def text_result(self) -> TextResult:
        statements = tuple(part.statement(n) for n, part in enumerate(self.statements, 1))
        return TextResult(statements, self.checked_against, self.risk, tuple(self.gaps))


def part_fields(part: Statement, min_confidence: float | None = None) -> CheckedPart | SkippedPart:
    place: Row = {"start": part.start, "end": part.end, "text": part.text}
    if (result := part.result) is None:
        return SkippedPart(
            **place, skipped=part.skipped or "", **if_present(unchecked=part.unchecked)
        )
    return CheckedPart.of_verdict(
        result.verdict,
        min_confidence,
        **place,
        checked_as=result.claim.text,
        spans=part.spans,
        sentences=result.evidence,
        **if_present(
            setting=result.claim.setting,
            unclear_subject=part.unclear_subject,
            citations=part.citations,
        ),
    )


def if_present(**fields: Any) -> Row:
    return {name: value for name, value in fields.items() if value}

"""The immutable values that pass between stages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from pathlib import Path
from typing import Any

MAX_EVIDENCE = 5
_SHOWN_EVIDENCE = 8
# A verdict is a close call if being supported and not are both at least this likely.
_CLOSE_CALL = 0.25


class Label(StrEnum):
    SUPPORTS = "SUPPORTS"
    REFUTES = "REFUTES"
    NOT_ENOUGH_INFO = "NOT ENOUGH INFO"


LABELS = tuple(Label)


class Outcome(StrEnum):
    """Of a whole text. One is `declined` if it only refuses or greets, and `unchecked` if it
    asserts something that could not be checked."""

    SUPPORTED = "supported"
    REFUTED = "refuted"
    UNSUPPORTED = "unsupported"
    DECLINED = "declined"
    UNCHECKED = "unchecked"


OUTCOME_OF_LABEL = {
    Label.SUPPORTS: Outcome.SUPPORTED,
    Label.REFUTES: Outcome.REFUTED,
    Label.NOT_ENOUGH_INFO: Outcome.UNSUPPORTED,
}


class Misquote(StrEnum):
    """What is wrong with a quotation."""

    WORDS = "words"
    SPEAKER = "speaker"
    NOT_FOUND = "not found"


ContextItem = str | Mapping[str, Any] | Path
Context = ContextItem | Sequence[ContextItem]
"""Strings, mappings with a `text` and perhaps a `title`, other records, and paths of files or
folders."""


@dataclass(frozen=True)
class Answer:
    """A text to check, with the `question` that it replies to and the `context` that it was
    written from. Without a context, it is checked against the corpus. `path` is the file that it
    was read from, which is never its own source."""

    text: str
    question: str = ""
    context: Context | None = None
    path: Path | None = None


@dataclass(frozen=True)
class Setting:
    """What a reader knows on coming to a statement. It is read with the statement, and not judged.

    `headings` go from the outermost inwards. `lead_in` introduces the statement's list or table.
    `before` is the sentence before it, after the one that this leans on, if it does.
    """

    question: str = ""
    headings: tuple[str, ...] = ()
    lead_in: str = ""
    before: str = ""

    def __bool__(self) -> bool:
        return bool(self.question or self.headings or self.lead_in or self.before)


@dataclass(frozen=True)
class Claim:
    """A statement to check. It has no gold label or evidence, so no stage can see them."""

    id: int | str
    text: str
    setting: Setting = Setting()


@dataclass(frozen=True)
class Span:
    """Characters `start` up to `end` of a text, counted from 0."""

    start: int
    end: int


@dataclass(frozen=True)
class Excerpt:
    """Words of the evidence's sentence number `sentence`, from 0. They stand at `start:end` in the
    context's item number `passage`, or where that is None, in the sentence's own `text`."""

    sentence: int
    start: int
    end: int
    text: str = ""
    passage: int | None = None


@dataclass(frozen=True)
class Sentence:
    """A piece of evidence. `source` is its file or URL; `place` its page, heading or revision.

    `text` is what models read. For a table's row or a list's item it names the columns or the
    lead-in, and `quote` has the source's own words. `source_line` is its line in a file, from 1.
    From a context, it stands at `start:end` in the text of the item numbered `passage`, from 0,
    whose own id is `passage_id`. In a `Result`, `deciding` is the verifier's probability that this
    sentence decides the claim.
    """

    page: str
    line: int
    text: str
    score: float = 0.0
    title: str = ""
    source: str = ""
    place: str = ""
    deciding: float | None = None
    quote: str = ""
    source_line: int = 0
    passage: int | None = None
    start: int | None = None
    end: int | None = None
    passage_id: str = ""

    @property
    def titled_text(self) -> str:
        """What models read: the title stands in for the sentence's pronouns."""
        return f"{self.title}: {self.text}" if self.title else self.text


@dataclass(frozen=True)
class Stance:
    """The part that one sentence played in a verdict.

    `stance` is supports, refutes or neutral. A sentence that was not `read` was set aside as
    a repeat or as less relevant. `weight` is its share of the `removal_effect`s: how far the
    probabilities move when the verdict is made again without it. `routing_weight` is its share of
    the votes for the winning capsule.
    """

    stance: str
    weight: float
    read: bool
    removal_effect: float
    routing_weight: float


NOT_READ = Stance("neutral", weight=0.0, read=False, removal_effect=0.0, routing_weight=0.0)
Matrix = tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Explanation:
    """What the model did, in the order of the evidence.

    Attention matrices have the claim as node 0. `agreement` has a (sentence, label) matrix for
    each routing round.
    """

    stances: tuple[Stance, ...]
    claim_attention: Matrix
    evidence_attention: Matrix
    agreement: tuple[Matrix, ...]

    def rearranged(self, order: Sequence[int | None]) -> "Explanation":
        """For other evidence: each sentence's number here, or None for one that was not read."""
        nodes = [0, *(None if i is None else i + 1 for i in order)]

        def picked(
            matrix: Matrix, rows: Sequence[int | None], columns: Sequence[int | None]
        ) -> Matrix:
            return tuple(
                tuple(0.0 if i is None or j is None else matrix[i][j] for j in columns)
                for i in (rows if matrix else ())
            )

        return Explanation(
            tuple(NOT_READ if i is None else self.stances[i] for i in order),
            picked(self.claim_attention, nodes, nodes),
            picked(self.evidence_attention, nodes, nodes),
            tuple(picked(each, order, range(len(LABELS))) for each in self.agreement),
        )


@dataclass(frozen=True)
class Verdict:
    """`deciding` has, for each sentence given, the probability that it decides the claim. It is
    empty if the verifier does not say. Unless the claim is supported, `spans` are the words of it
    that are wrong. If it is refuted, `source_says` has the words that stand against them. If it is
    `misquoted`, that gave the label, whatever the probabilities are. Where there is a second look,
    `verified_by` names the model that gave it."""

    label: Label
    probabilities: Mapping[Label, float]
    explanation: Explanation | None = None
    deciding: tuple[float, ...] = ()
    spans: tuple[Span, ...] = ()
    source_says: Excerpt | None = None
    misquoted: Misquote | None = None
    verified_by: str = ""

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]

    @property
    def is_close_call(self) -> bool:
        return _CLOSE_CALL < self.support < 1 - _CLOSE_CALL

    @property
    def support(self) -> float:
        """The probability that the claim stands as it is written."""
        return 0.0 if self.misquoted else self.probabilities[Label.SUPPORTS]

    def rearranged(self, order: Sequence[int | None]) -> "Verdict":
        """For other evidence: each sentence's number here, or None for one that was not read."""
        says = self.source_says
        return replace(
            self,
            explanation=self.explanation and self.explanation.rearranged(order),
            deciding=tuple(0.0 if i is None else self.deciding[i] for i in order if self.deciding),
            source_says=replace(says, sentence=order.index(says.sentence))
            if says and says.sentence in order
            else None,
        )


@dataclass(frozen=True)
class Result:
    """Everything that the three stages found for one claim."""

    claim: Claim
    pages: tuple[str, ...]
    evidence: tuple[Sentence, ...]
    verdict: Verdict

    def deciding_first(self) -> "Result":
        """With the sentence that decided first. Of a whole context, few are kept to be shown."""
        verdict, says = self.verdict, self.verdict.source_says
        order = sorted(
            range(len(self.evidence)),
            key=lambda i: (not says or i != says.sentence, -(self.evidence[i].deciding or 0)),
        )[: None if verdict.explanation else _SHOWN_EVIDENCE]
        evidence = tuple(self.evidence[i] for i in order)
        return replace(self, evidence=evidence, verdict=verdict.rearranged(order))


class CitationStatus(StrEnum):
    SUPPORTS = "supports"
    DOES_NOT_SUPPORT = "does not support"
    NO_SUCH_PASSAGE = "no such passage"


@dataclass(frozen=True)
class Citation:
    """A statement's `mark`, and the number of the context's item that it cites, from 0. If that
    does not support the statement and another does, `supported_by` is the number of that one."""

    mark: str
    passage: int | None
    status: CitationStatus
    supported_by: int | None = None


@dataclass(frozen=True)
class Statement:
    """A part of a text, which is exactly its `start:end`. It has a `result` or is `skipped`.

    A skipped part is `unchecked` if it asserts something all the same. The result's claim is what
    it was checked as. `spans` are its wrong words, as offsets into the whole text. With
    `unclear_subject`, nothing in the text says what it is about.
    """

    start: int
    end: int
    text: str
    result: Result | None = None
    skipped: str | None = None
    unclear_subject: bool = False
    unchecked: bool = False
    spans: tuple[Span, ...] = ()
    citations: tuple[Citation, ...] = ()


@dataclass(frozen=True)
class TextResult:
    """All of a text's parts, in order, and in words what they were `checked_against`. `risk` is the
    probability that something in it is wrong, or None if nothing was checked. `gaps` name the
    sources that could not be read."""

    statements: tuple[Statement, ...]
    checked_against: str = ""
    risk: float | None = None
    gaps: tuple[str, ...] = ()

    @property
    def outcome(self) -> Outcome:
        for label in (Label.REFUTES, Label.NOT_ENOUGH_INFO):
            if label in self._labels:
                return OUTCOME_OF_LABEL[label]
        if any(each.unchecked for each in self.statements):
            return Outcome.UNCHECKED
        return Outcome.SUPPORTED if self._labels else Outcome.DECLINED

    @property
    def label(self) -> Label | None:
        """None if the text is declined or unchecked."""
        outcome = self.outcome
        return next((label for label in LABELS if OUTCOME_OF_LABEL[label] is outcome), None)

    @property
    def supported_share(self) -> float | None:
        """Of the statements that were checked; None where `label` is."""
        return self._labels.count(Label.SUPPORTS) / len(self._labels) if self.label else None

    @property
    def _labels(self) -> list[Label]:
        return [each.result.verdict.label for each in self.statements if each.result]


def with_deciding(evidence: Sequence[Sentence], verdict: Verdict) -> tuple[Sentence, ...]:
    """The evidence, with the verdict's `deciding` on each sentence."""
    shares = verdict.deciding or [None] * len(evidence)
    return tuple(replace(s, deciding=share) for s, share in zip(evidence, shares, strict=True))

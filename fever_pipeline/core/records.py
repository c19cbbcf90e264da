"""The immutable values that pass between stages."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

MAX_EVIDENCE = 5


class Label(StrEnum):
    SUPPORTS = "SUPPORTS"
    REFUTES = "REFUTES"
    NOT_ENOUGH_INFO = "NOT ENOUGH INFO"


LABELS = tuple(Label)


@dataclass(frozen=True)
class Claim:
    """A statement to check. It has no gold label or evidence, so no stage can see them."""

    id: int | str
    text: str


@dataclass(frozen=True)
class Sentence:
    """A piece of evidence. `source` is its file or URL; `place` its page, heading or revision.

    `text` is what models read. For a table's row or a list's item it names the columns or the
    lead-in, and `quote` has the source's own words. `source_line` is its line in a file, from 1.
    From a context, it stands at `start:end` in the text of the item numbered `passage`, from 0.
    In a `Result`, `deciding` is the verifier's probability that this sentence decides the claim.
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


@dataclass(frozen=True)
class Verdict:
    """`deciding` has, for each sentence given, the probability that it decides the claim. It is
    empty if the verifier does not say."""

    label: Label
    probabilities: Mapping[Label, float]
    explanation: Explanation | None = None
    deciding: tuple[float, ...] = ()

    @property
    def confidence(self) -> float:
        return self.probabilities[self.label]


@dataclass(frozen=True)
class Result:
    """Everything that the three stages found for one claim."""

    claim: Claim
    pages: tuple[str, ...]
    evidence: tuple[Sentence, ...]
    verdict: Verdict


@dataclass(frozen=True)
class Statement:
    """A part of a text, which is exactly its `start:end`. It has a `result` or is `skipped`.

    The result's claim is what it was checked as. With `unclear_subject`, a pronoun or a missing
    subject could not be filled in.
    """

    start: int
    end: int
    text: str
    result: Result | None = None
    skipped: str | None = None
    unclear_subject: bool = False


@dataclass(frozen=True)
class TextResult:
    """All of a text's parts, in order. Those that were skipped do not count against it."""

    statements: tuple[Statement, ...]

    @property
    def label(self) -> Label:
        labels = {each.result.verdict.label for each in self.statements if each.result}
        worst = (Label.REFUTES, Label.NOT_ENOUGH_INFO)
        return next((label for label in worst if label in labels), Label.SUPPORTS)

    @property
    def supported_share(self) -> float:
        labels = [each.result.verdict.label for each in self.statements if each.result]
        return labels.count(Label.SUPPORTS) / len(labels) if labels else 1.0


def with_deciding(evidence: Sequence[Sentence], verdict: Verdict) -> tuple[Sentence, ...]:
    """The evidence, with the verdict's `deciding` on each sentence."""
    shares = verdict.deciding or [None] * len(evidence)
    return tuple(replace(s, deciding=share) for s, share in zip(evidence, shares, strict=True))

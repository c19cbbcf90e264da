"""A system's answer for one claim, and how it compares with the gold one."""

from dataclasses import dataclass

from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Label, Sentence
from fever_pipeline.scoring.gold import Gold, Pointer


@dataclass(frozen=True)
class Prediction:
    """None stands for what the file does not say. `is_respelt`: a page id was not NFD.
    `is_oracle`: the evidence was taken from the gold file."""

    claim: Claim
    label: Label | None
    evidence: tuple[Pointer, ...] | None = None
    pages: tuple[str, ...] | None = None
    sentences: tuple[Sentence, ...] = ()
    confidence: float | None = None
    is_respelt: bool = False
    is_oracle: bool = False


@dataclass(frozen=True)
class Outcome:
    gold: Gold
    prediction: Prediction

    @property
    def is_verifiable(self) -> bool:
        return self.gold.label is not Label.NOT_ENOUGH_INFO

    @property
    def has_right_label(self) -> bool:
        return self.prediction.label is self.gold.label

    @property
    def counted_evidence(self) -> tuple[Pointer, ...]:
        return (self.prediction.evidence or ())[:MAX_EVIDENCE]

    @property
    def has_whole_group(self) -> bool:
        return any(group <= set(self.counted_evidence) for group in self.gold.groups)

    @property
    def has_pages(self) -> bool:
        pages = {*(self.prediction.pages or ()), *(page for page, _ in self.counted_evidence)}
        return any({page for page, _ in group} <= pages for group in self.gold.groups)

    @property
    def has_retrieved_pages(self) -> bool:
        return self.has_pages_within(None)

    def has_pages_within(self, depth: int | None) -> bool:
        """Whether the first retrieved pages, or all of them, hold a whole gold group."""
        pages = set((self.prediction.pages or ())[:depth])
        return any({page for page, _ in group} <= pages for group in self.gold.groups)

    @property
    def is_strictly_right(self) -> bool:
        return self.has_right_label and (self.has_whole_group or not self.is_verifiable)

    @property
    def precision(self) -> float:
        """An empty list counts as 1, as in the official scorer."""
        found = [pointer in self.gold.pointers for pointer in self.counted_evidence]
        return sum(found) / len(found) if found else 1.0

    def error_cause(self, with_evidence: bool) -> str | None:
        """The first stage that went wrong."""
        if self.prediction.label is None and self.prediction.evidence is None:
            return "page missed" if self.gold.groups and not self.has_pages else None
        if with_evidence and self.is_verifiable and not self.has_whole_group:
            return "sentence missed" if self.has_pages else "page missed"
        if self.has_right_label or self.prediction.label is None:
            return None
        if not with_evidence:
            return "wrong label"
        return (
            "wrong label, right evidence" if self.is_verifiable else "verdict without enough info"
        )

"""The results of one check, with what a reader needs to weigh them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fever_pipeline.core.records import LABELS, Label, Result, Sentence, Statement, TextResult
from fever_pipeline.corpus.pages import Page
from fever_pipeline.formats.fields import Row
from fever_pipeline.report.marks import Mark, mark_keys

if TYPE_CHECKING:
    from fever_pipeline.answers.check import Check
    from fever_pipeline.corpus.context import ContextPages
    from fever_pipeline.pipeline.stage_chain import StageChain

SIGNS = {Label.SUPPORTS: "\u2713", Label.REFUTES: "\u2717", Label.NOT_ENOUGH_INFO: "?"}


@dataclass(frozen=True)
class Findings:
    """For a `text`, `whole` has all of its parts, and `results` are those of the checked ones.
    `corpus` says in words what they are according to. `passages` are the pages that the evidence
    stands in, by id. `gaps` say what could not be read in the sources. `marks` are a person's, by
    `keys`. `scope` tells the text apart from others on its page."""

    results: Sequence[Result]
    corpus: str
    is_of_context: bool = False
    gaps: Sequence[str] = ()
    text: str = ""
    whole: TextResult | None = None
    min_confidence: float | None = None
    passages: Mapping[str, Page] = field(default_factory=dict)
    threshold: float | None = None
    max_risk: float | None = None
    marks: Mapping[str, Mark] = field(default_factory=dict)
    scope: str = ""

    @classmethod
    def of_claims(
        cls, results: Sequence[Result], context: "ContextPages | None", chain: "StageChain"
    ) -> "Findings":
        if context:
            return cls(results, context.name, True, context.gaps)
        return cls(results, chain.builder.corpus_name)

    @classmethod
    def of_text(cls, text: str, whole: TextResult, **own: Any) -> "Findings":
        results = [each.result for each in whole.statements if each.result]
        return cls(results, whole.checked_against, gaps=whole.gaps, text=text, whole=whole, **own)

    @classmethod
    def of_check(cls, check: "Check") -> "Findings":
        text, has_context = check.plan.answer.text, bool(check.context)
        return cls.of_text(text, check.result(), is_of_context=has_context, **vars(check.rules))

    @property
    def statements(self) -> tuple[Statement, ...]:
        return self.whole.statements if self.whole else ()

    @cached_property
    def keys(self) -> list[str]:
        return mark_keys(self.statements, self.scope)

    @cached_property
    def own_marks(self) -> list[Mark]:
        """One for each statement."""
        return [self.marks.get(key, Mark()) for key in self.keys]

    @property
    def labels(self) -> set[Label]:
        """Those that a gate goes by. What is unchecked has not been shown either."""
        labels = {result.verdict.label for result in self.results}
        return labels | {Label.NOT_ENOUGH_INFO} if self._unchecked else labels

    def needs_review(self, result: Result) -> bool:
        return result.verdict.confidence < (self.min_confidence or 0)

    def summary(self) -> str:
        counts = Counter(result.verdict.label for result in self.results)
        parts = [f"{counts[label]} {label}" for label in LABELS]
        if not self.results:
            parts = ["nothing was checked" if self._unchecked else "nothing is asserted"]
        return ", ".join(parts + [f"{self._unchecked} unchecked"] * bool(self._unchecked))

    def rows(self) -> list[Row]:
        """One for each claim. Those from a text also give its words and offsets, and list the parts
        that were skipped since the row before; the last also lists those after it. A text with
        nothing to check has one row all the same, for its outcome."""
        from fever_pipeline.formats.schema import ClaimRow, if_present, part_fields

        shared = {"corpus": self.corpus, **if_present(gaps=list(self.gaps))}
        if self.whole is None:
            return [
                ClaimRow.of_result(r, self.min_confidence, **shared).row() for r in self.results
            ]
        shared["outcome"] = self.whole.outcome
        rows: list[Row] = []
        skipped: list[Row] = []
        for part in self.whole.statements:
            if part.result is None:
                skipped.append(part_fields(part).row())
                continue
            own = {name: getattr(part, name) for name in ("text", "start", "end", "spans")}
            own |= if_present(unclear_subject=part.unclear_subject, skipped_parts=skipped)
            rows.append(ClaimRow.of_result(part.result, self.min_confidence, **shared, **own).row())
            skipped = []
        rows = rows or [{"predicted_label": None, **shared}]
        if skipped:
            rows[-1].setdefault("skipped_parts", []).extend(skipped)
        return rows

    @property
    def _unchecked(self) -> int:
        return sum(part.unchecked for part in self.statements)


def percent(probability: float) -> str:
    return f"{probability:.0%}"


def citation(sentence: Sentence) -> str:
    """Where a sentence stands, apart from its title."""
    if sentence.source:
        unit = "row" if sentence.source.lower().endswith((".xlsx", ".csv", ".tsv")) else "line"
        line = f"{unit} {sentence.source_line}" if sentence.source_line else ""
        return ", ".join(filter(None, [sentence.source, sentence.place, line]))
    if sentence.passage is not None:
        return f"item {sentence.passage + 1}, from character {(sentence.start or 0) + 1}"
    return f"line {sentence.line + 1}"

"""The results of one check, with what a reader needs to weigh them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from fever_pipeline.core.records import LABELS, Label, Result, Sentence, Statement, TextResult
from fever_pipeline.corpus.pages import Page
from fever_pipeline.formats.record_json import Row, result_json, statement_json

MARKS = {Label.SUPPORTS: "\u2713", Label.REFUTES: "\u2717", Label.NOT_ENOUGH_INFO: "?"}
CONTEXT_NAME = "the context given"


@dataclass(frozen=True)
class Findings:
    """For a `text`, `whole` has all of its parts, and `results` are those of the checked ones.
    `passages` are the pages that the evidence stands in, by id. `gaps` say what could not be read
    in the sources."""

    results: Sequence[Result]
    corpus: str
    min_confidence: float | None = None
    text: str = ""
    whole: TextResult | None = None
    passages: Mapping[str, Page] = field(default_factory=dict)
    gaps: Sequence[str] = ()

    @classmethod
    def of_text(
        cls, text: str, whole: TextResult, corpus: str, min_confidence: float | None
    ) -> "Findings":
        results = [each.result for each in whole.statements if each.result]
        return cls(results, corpus, min_confidence, text, whole)

    def marked_text(self) -> Iterator[tuple[Statement, bool]]:
        """Each part, and whether it starts a new line."""
        end = 0
        for statement in self.whole.statements if self.whole else ():
            yield statement, bool(end) and "\n" in self.text[end : statement.start]
            end = statement.end

    @property
    def is_of_context(self) -> bool:
        return self.corpus == CONTEXT_NAME

    def needs_review(self, result: Result) -> bool:
        return result.verdict.confidence < (self.min_confidence or 0)

    def summary(self) -> str:
        counts = Counter(result.verdict.label for result in self.results)
        return ", ".join(f"{counts[label]} {label}" for label in LABELS)

    def rows(self) -> list[Row]:
        """One for each claim. Those from a text also give its words and offsets, and list the
        parts that were skipped since the row before; the last also lists those after it."""
        rows: list[Row] = [
            result_json(result, self.min_confidence) | {"corpus": self.corpus}
            for result in self.results
        ]
        position = 0
        for statement, _ in self.marked_text():
            own = statement_json(statement)
            if statement.result:
                rows[position] |= {
                    k: own[k] for k in ("text", "start", "end", "unclear_subject") if k in own
                }
                position += 1
            else:
                rows[min(position, len(rows) - 1)].setdefault("skipped_parts", []).append(own)
        return rows


def percent(probability: float) -> str:
    return f"{probability:.0%}"


def citation(sentence: Sentence) -> str:
    """Where a sentence stands, apart from its title."""
    if sentence.source:
        line = f"line {sentence.source_line}" if sentence.source_line else ""
        return ", ".join(filter(None, [sentence.source, sentence.place, line]))
    if sentence.passage is not None:
        return f"item {sentence.passage + 1}, from character {(sentence.start or 0) + 1}"
    return f"line {sentence.line + 1}"

"""The results of one check, with what a reader needs to weigh them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fever_pipeline.core.records import LABELS, Label, Result, Sentence
from fever_pipeline.formats.record_json import Row, result_json

if TYPE_CHECKING:
    from fever_pipeline.text.statements import Piece

MARKS = {Label.SUPPORTS: "\u2713", Label.REFUTES: "\u2717", Label.NOT_ENOUGH_INFO: "?"}


@dataclass(frozen=True)
class Findings:
    """For a text, `pieces` are all of its sentences, and `results` those of the checked ones."""

    results: Sequence[Result]
    corpus: str
    min_confidence: float | None = None
    pieces: Sequence["Piece"] | None = None

    def marked_text(self) -> Iterator[tuple["Piece", Result | None]]:
        results = iter(self.results)
        return ((piece, next(results) if piece.claim else None) for piece in self.pieces or ())

    def needs_review(self, result: Result) -> bool:
        return result.verdict.confidence < (self.min_confidence or 0)

    def summary(self) -> str:
        counts = Counter(result.verdict.label for result in self.results)
        return ", ".join(f"{counts[label]} {label}" for label in LABELS)

    def rows(self) -> list[Row]:
        """One for each claim. Those from a text also give the sentence as it was written."""
        rows = [
            result_json(result, self.min_confidence) | {"corpus": self.corpus}
            for result in self.results
        ]
        written = [piece.text for piece in self.pieces or () if piece.claim]
        for row, text in zip(rows, written, strict=False):
            row["text"] = text
        return rows


def percent(probability: float) -> str:
    return f"{probability:.0%}"


def citation(sentence: Sentence) -> str:
    """Where a sentence stands, apart from its title."""
    if sentence.source:
        line = f"line {sentence.source_line}" if sentence.source_line else ""
        return ", ".join(filter(None, [sentence.source, sentence.place, line]))
    return f"line {sentence.line}"

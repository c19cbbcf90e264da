"""What makes a check exit with status 1."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Label
from fever_pipeline.formats.fields import RowError, parse_label

if TYPE_CHECKING:
    from fever_pipeline.scoring.audits import Audited
    from fever_pipeline.scoring.figures import Figures

FAILED_STATUS = 1
WORSE, CITATION = "worse", "citation"


@dataclass(frozen=True)
class Gates:
    labels: frozenset[Label]
    others: frozenset[str]
    max_flagged: float | None = None

    @classmethod
    def parse(
        cls,
        fail_on: Sequence[str] | None,
        known: Sequence[str] = (),
        max_flagged: float | None = None,
    ) -> "Gates":
        """`known` are the words that this command takes beside labels."""
        given = [each.strip().lower() for word in fail_on or () for each in word.split(",")]
        try:
            labels = frozenset(
                parse_label(each, "--fail-on") for each in given if each not in known
            )
        except RowError as error:
            also = f" This command also takes {' and '.join(known)}." if known else ""
            raise FeverError(f"{error}{also}") from error
        return cls(labels, frozenset(given) & frozenset(known), max_flagged)

    def failures(self, answers: Sequence["Audited"], summary: "Figures") -> Iterator[str]:
        """Each gate that an audit fails, with the answers that fail it."""
        from fever_pipeline.report.audit_text import listed_ids

        for label in sorted(self.labels):
            if ids := [each.id for each in answers if label in each.said]:
                yield f"--fail-on {label}, in {listed_ids(ids)}."
        if CITATION in self.others and summary["bad_citations"]:
            yield f"--fail-on citation, in {listed_ids(summary['bad_citations'])}."
        if WORSE in self.others and summary["against"]["worse"]:
            yield "--fail-on worse: more answers are flagged than before, beyond chance."
        if self.max_flagged is not None and summary["flagged_rate"] > self.max_flagged:
            yield f"--max-flagged {self.max_flagged:g}, with {summary['flagged_rate']:.1%} flagged."

"""Claims about real documents: accuracy by kind and collection, and the evidence found.

The folder holds `claims.jsonl`, and a folder of files for each collection.
"""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from benchmarks.harness import WORK, Work, calibration_error, read, share
from fever_pipeline import Label, Pipeline, Result, build_index
from fever_pipeline.text.normal_forms import name_key

TUNED_ON = ("handbook", "manual", "guides")
_QUOTE_SHARE = 0.8


class Case(NamedTuple):
    row: dict[str, Any]
    result: Result

    @property
    def is_right(self) -> bool:
        return bool(self.result.verdict.label == self.row["label"])

    @property
    def has_quote(self) -> bool:
        """Four fifths of one quote's words are in one sentence, or in two that are neighbours."""
        found = self.result.evidence
        texts = [
            f"{a.titled_text} {b.text}"
            for a in found
            for b in found
            if a.page == b.page and 0 <= b.line - a.line <= 1
        ]
        quotes = [
            name_key(re.sub(r"\]\([^)]*\)", "", quote)).split() for quote in self.row["quotes"]
        ]
        return any(
            sum(word in words for word in quote) >= _QUOTE_SHARE * len(quote)
            for words in (set(name_key(text).split()) for text in texts)
            for quote in quotes
        )


def main(
    data: Annotated[Path, typer.Option("--documents", envvar="FEVER_DOCUMENTS")],
    work: Work = WORK,
    preset: str = "default",
    verifier: Annotated[str, typer.Option(help="Another verifier.")] = "hgrga",
    tuning: Annotated[
        bool, typer.Option(help="Only the collections to tune on; list errors.")
    ] = False,
) -> None:
    rows = [r for r in read(data / "claims.jsonl") if r["collection"] in TUNED_ON or not tuning]
    cases = checked(rows, data, work, preset, verifier)
    _report("all", cases)
    _by(cases, lambda case: "tuned on" if case.row["collection"] in TUNED_ON else "held out")
    _by(cases, lambda case: case.row["kind"])
    _by(cases, lambda case: case.row["collection"])
    for label in (Label.REFUTES, Label.SUPPORTS):
        wrongly = (case.result.verdict.label is label and not case.is_right for case in cases)
        print(f"of all, wrongly {label}", share(wrongly))
    print(calibration_error([(case.result.verdict.confidence, case.is_right) for case in cases]))
    for case in cases:
        if tuning and not (case.is_right and (case.has_quote or not case.row["quotes"])):
            print(f"\n{case.row}\n{case.result.verdict.label}, quote found: {case.has_quote}")
            print(*(f"  {s.score:.1f} {s.titled_text}" for s in case.result.evidence), sep="\n")


def checked(
    rows: Sequence[dict[str, Any]], data: Path, work: Path, preset: str, verifier: str
) -> list[Case]:
    cases: list[Case] = []
    for collection in dict.fromkeys(row["collection"] for row in rows):
        index = work / "documents" / collection
        build_index(data / collection, index)
        its_rows = [row for row in rows if row["collection"] == collection]
        pipeline = Pipeline(index, preset=preset, verifier=verifier)
        cases += map(Case, its_rows, pipeline.run(row["claim"] for row in its_rows))
    return cases


def _by(cases: Sequence[Case], group: Callable[[Case], str]) -> None:
    for name in dict.fromkeys(map(group, cases)):
        _report(name, [case for case in cases if group(case) == name])


def _report(name: str, cases: Sequence[Case]) -> None:
    covered = [case.has_quote for case in cases if case.row["quotes"]]
    found = f"; quote read {share(covered)}" if covered else ""
    print(f"{name}: accuracy {share(case.is_right for case in cases)}{found}")


if __name__ == "__main__":
    typer.run(main)

"""`fever audit` on RAGTruth's answers, whose unsupported spans its annotators marked.

The answers are split in two by their context: one half to choose on, and one to report.
"""

import statistics
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
import typer

from benchmarks.harness import pipeline_for, read
from fever_pipeline import Label, Pipeline
from fever_pipeline.core.digest import digest
from fever_pipeline.text.sentences import split_sentences
from fever_pipeline.text.statements import clauses

_THRESHOLDS = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.9)


class Judged(NamedTuple):
    """For each statement: whether a span marks it, its probability of SUPPORTS, and whether that
    was the verdict. A skipped statement counts as passed."""

    task: str
    is_wrong: bool
    statements: list[tuple[bool, float, bool]]


def main(
    data: Annotated[Path, typer.Option("--general", envvar="FEVER_GENERAL")],
    preset: str = "default",
    verifier: Annotated[str | None, typer.Option(help="Another verifier's folder.")] = None,
    tuning: Annotated[bool, typer.Option(help="Use the half to choose on.")] = False,
    every: Annotated[int, typer.Option(help="Use only every nth answer.")] = 1,
    by_clause: Annotated[bool, typer.Option(help="Also check each clause apart.")] = False,
    timing: Annotated[
        bool, typer.Option(help="Only time an answer over growing contexts.")
    ] = False,
) -> None:
    rows = read(data / "answers-dev.jsonl")
    if timing:
        _time(Pipeline(preset=preset, cache=False), rows)
        return
    rows = [row for row in rows if int(digest(row["context"]), 16) % 2 == tuning][::every]
    pipeline = pipeline_for(None, preset, verifier)
    judged = [_judge(pipeline, row, by_clause) for row in rows]
    _report("all", judged, None)
    for task in sorted({each.task for each in judged}):
        _report(task, [each for each in judged if each.task == task], None)
    for threshold in _THRESHOLDS:
        _report(f"threshold {threshold}", judged, threshold)


def _judge(pipeline: Pipeline, row: dict[str, Any], by_clause: bool) -> Judged:
    statements = []
    for each in pipeline.check_text(row["answer"], row["context"]).statements:
        is_marked = any(s["start"] < each.end and each.start < s["end"] for s in row["spans"])
        if each.result:
            verdicts = [each.result.verdict]
            if by_clause and len(parts := clauses(each.result.claim.text)) > 1:
                verdicts += [r.verdict for r in pipeline.run(parts, context=row["context"])]
            support = min(verdict.probabilities[Label.SUPPORTS] for verdict in verdicts)
            statements.append(
                (is_marked, support, all(v.label is Label.SUPPORTS for v in verdicts))
            )
        elif is_marked:
            statements.append((True, 1.0, True))
    return Judged(row["task"], bool(row["spans"]), statements)


def _report(name: str, judged: Sequence[Judged], threshold: float | None) -> None:
    flags = [
        [
            (marked, not passed if threshold is None else p < threshold)
            for marked, p, passed in each.statements
        ]
        for each in judged
    ]
    answers = [
        (each.is_wrong, any(flag for _, flag in own))
        for each, own in zip(judged, flags, strict=True)
    ]
    statements = [pair for own in flags for pair in own]
    print(f"{name}: statements {_figures(statements)}; answers {_figures(answers)}")


def _figures(pairs: Sequence[tuple[bool, bool]]) -> str:
    wrong, flagged = np.array(pairs).T
    caught, alarms = flagged[wrong].mean(), flagged[~wrong].mean()
    f1 = 2 * (wrong & flagged).sum() / (wrong.sum() + flagged.sum())
    spread = (caught * (1 - caught) / wrong.sum() + alarms * (1 - alarms) / (~wrong).sum()) ** 0.5
    return (
        f"balanced {50 * (caught + 1 - alarms):.1f} (+-{98 * spread:.1f}), "
        f"caught {100 * caught:.0f}, false alarms {100 * alarms:.0f}, "
        f"F1 {100 * f1:.1f}, n={len(pairs)}"
    )


def _time(pipeline: Pipeline, rows: Sequence[dict[str, Any]]) -> None:
    summaries = [row for row in rows if row["task"] == "summary"]
    long = [row for row in summaries if len(split_sentences(row["answer"])) >= 7]
    long = list({row["context"]: row for row in long}.values())[:3]
    filler = " ".join(dict.fromkeys(row["context"] for row in rows)).split()
    pipeline.check_text("Ice floats.", "Ice floats.")
    for words in (500, 5000, 50_000):
        seconds = []
        for row in long:
            # Each size gets its own wording, so that no score is remembered from the last.
            answer = " ".join(f"{s[:-1]} {words}." for s in split_sentences(row["answer"])[:7])
            context = " ".join((row["context"].split() + filler * 5)[:words])
            started = time.perf_counter()
            pipeline.check_text(answer, context)
            seconds.append(time.perf_counter() - started)
        print(f"7 sentences over {words:,} words: {statistics.median(seconds):.1f} s")


if __name__ == "__main__":
    typer.run(main)

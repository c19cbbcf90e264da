"""One table: every preset and two stock classifiers, on every set, with their speed."""

import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import answers, documents
from benchmarks.harness import WORK, Slice, Work, read, slice_index
from fever_pipeline import Pipeline
from fever_pipeline.formats.answers import answer
from fever_pipeline.models.spec import DEBERTA_XSMALL
from fever_pipeline.pipeline.presets import PRESETS
from fever_pipeline.scoring.answer_figures import answer_figures

MODELS = [*PRESETS, DEBERTA_XSMALL, "cross-encoder/nli-MiniLM2-L6-H768"]
_TIMED_CLAIMS, _TIMED_ANSWERS = 48, 4


def main(
    data: Slice,
    general: Annotated[Path, typer.Option(envvar="FEVER_GENERAL")],
    folders: Annotated[list[Path], typer.Option("--documents", help="May be repeated.")],
    work: Work = WORK,
    every: Annotated[int, typer.Option(min=1, help="Take one row in so many.")] = 1,
    models: Annotated[list[str] | None, typer.Option("--model", help="May be repeated.")] = None,
) -> None:
    index, claims = slice_index(data, work), read(data / "dev_report.jsonl")[::every]
    sets = {name: answers.half(general, name, False)[::every] for name in answers.SETS}
    written = {folder: read(folder / "claims.jsonl")[::every] for folder in folders}
    sizes = {"FEVER": claims, **{folder.name: rows for folder, rows in written.items()}, **sets}
    columns = ["model", *(f"{name} ({len(rows)})" for name, rows in sizes.items())]
    columns += ["CPU seconds a claim", "an answer"]

    def cells(preset: str, verifier: str) -> Iterator[str]:
        results = Pipeline(index, preset=preset, verifier=verifier).run(r["claim"] for r in claims)
        right = (a.verdict.label == b["label"] for a, b in zip(results, claims, strict=True))
        yield f"{100 * statistics.fmean(right):.1f}"
        for folder, rows in written.items():
            cases = documents.checked(rows, folder, work / folder.name, preset, verifier)
            yield f"{100 * statistics.fmean(case.is_right for case in cases):.1f}"
        for figures in map(answer_figures, answers.audited(sets, work, preset, verifier).values()):
            balanced, alarms = figures["balanced_accuracy"], figures["false_alarms"]
            yield f"{100 * balanced:.1f} ({100 * alarms:.0f})" if balanced is not None else ""
        timed = Pipeline(index, preset=preset, verifier=verifier, cache=False)
        timed.load()
        yield _cpu_seconds(timed.run(row["claim"] for row in claims[:_TIMED_CLAIMS]))
        yield _cpu_seconds(map(timed.check_text, map(answer, sets["ragtruth"][:_TIMED_ANSWERS])))

    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|")
    for model in models or MODELS:
        choice = (model, "hgrga") if model in PRESETS else ("default", model)
        print(f"| `{model.rpartition('/')[2]}` | {' | '.join(cells(*choice))} |", flush=True)


def _cpu_seconds(lazy_results: Iterator[object]) -> str:
    started = time.process_time()
    count = sum(1 for _ in lazy_results)
    return f"{(time.process_time() - started) / count:.2f}"


if __name__ == "__main__":
    typer.run(main)

"""`fever audit` on labelled answers, scored as `fever score` scores it.

Each set is split in two by context: one half to choose and calibrate on, and one to report.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.harness import WORK, Work, fever, read, write
from fever_pipeline.core.digest import digest
from fever_pipeline.formats.claim_file import ReadOptions
from fever_pipeline.scoring.answer_figures import HEADLINE, Judged, answer_figures, with_labels
from fever_pipeline.scoring.audits import read_audit

Rows = list[dict[str, Any]]
# Each set's file, its task if it is one of several, and how many answers of a half are used.
SETS = {
    "ragtruth": ("answers-dev.jsonl", None, 200),
    "assistants": ("assistants-dev.jsonl.xz", None, 160),
    "edits": ("edits-dev.jsonl.xz", None, 240),
    "short": ("questions-dev.jsonl.xz", "short", 200),
    "yes-no": ("questions-dev.jsonl.xz", "yes-no", 200),
    "table": ("questions-dev.jsonl.xz", "table", 120),
}
# Nothing is chosen on these, so they are used whole.
_LANGUAGES = ("de", "es", "ru", "zh")


def main(
    data: Annotated[Path, typer.Option("--general", envvar="FEVER_GENERAL")],
    work: Work = WORK,
    preset: str = "default",
    verifier: Annotated[str, typer.Option(help="Another verifier's folder.")] = "hgrga",
    only: Annotated[list[str] | None, typer.Option("--set", help=", ".join(SETS))] = None,
    cases: Annotated[Path | None, typer.Option(help="Also these labelled answers.")] = None,
    tuning: Annotated[bool, typer.Option(help="Use the half to choose on.")] = False,
    halves: Annotated[
        Path | None, typer.Option(help="Only write the halves to choose on, as one file.")
    ] = None,
) -> None:
    sets = {name: half(data, name, tuning or bool(halves)) for name in only or SETS if name in SETS}
    if halves:
        write(halves, _joined(sets))
        return
    if preset == "multilingual" and not only:
        rows = read(data / "languages-dev.jsonl.xz")
        sets = {name: [row for row in rows if row["task"] == name] for name in _LANGUAGES}
    if cases:
        sets[cases.stem] = list(map(_with_spans, read(cases)))
    judged = audited(sets, work, preset, verifier)
    for name in sets:
        _report(name, judged[name])
    if tuple(sets) == _LANGUAGES:
        _report("all", [each for own in judged.values() for each in own])


def audited(
    sets: dict[str, Rows], work: Path, preset: str, verifier: str
) -> dict[str, list[Judged]]:
    gold, out = write(work / "answers.jsonl", _joined(sets)), work / "audit.jsonl"
    fever(
        "audit", gold, "--preset", preset, "--verifier", verifier, "--cache-contexts", "--out", out
    )
    judged = with_labels(read_audit(out), gold, ReadOptions())
    return {name: [j for j in judged if str(j.audit.id).startswith(f"{name}/")] for name in sets}


def half(data: Path, name: str, tuning: bool) -> Rows:
    file, task, count = SETS[name]
    rows = [row for row in read(data / file) if task in (None, row["task"])]
    own = [row for row in rows if int(digest(row["context"]), 16) % 2 == tuning]
    return sorted(own, key=lambda row: digest(row["id"]))[:count]


def _joined(sets: dict[str, Rows]) -> Iterator[dict[str, Any]]:
    for name, rows in sets.items():
        yield from (row | {"id": f"{name}/{n}", "set": name} for n, row in enumerate(rows))


def _with_spans(row: dict[str, Any]) -> dict[str, Any]:
    """A row may list its `wrong` words in place of their offsets."""
    starts = {words: row["answer"].find(words) for words in row.get("wrong", ())}
    spans = [{"start": at, "end": at + len(words)} for words, at in starts.items() if at >= 0]
    return row | {"spans": spans} if spans else row


def _report(name: str, judged: Sequence[Judged]) -> None:
    figures = answer_figures(judged)
    parts = [
        "{} {:.1f} ({:.0f} to {:.0f})".format(
            key, *(100 * x for x in (value, *figures["intervals"][key]))
        )
        for key in HEADLINE
        if (value := figures[key]) is not None
    ]
    print(f"{name}, n={len(judged)} ({figures['wrong_answers']} wrong): {'; '.join(parts)}")


if __name__ == "__main__":
    typer.run(main)

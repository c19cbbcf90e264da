"""A long sheet, a long text and a long audit. The last two have a verifier that costs nothing."""

import random
import shutil
import time
from collections.abc import Sequence
from pathlib import Path

import typer
import xlsxwriter

from benchmarks.harness import WORK, Usage, Work, fever, write
from fever_pipeline import Claim, Label, Pipeline, Sentence, Verdict

_ROWS, _ANSWERS = 100_000, 10_000
_STAND_IN = ("--verifier", "benchmarks.large_inputs:SameWords")


class SameWords:
    fingerprint = "same-words-1"

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        labels = (
            Label.SUPPORTS if any(claim.text == s.text for s in own) else Label.REFUTES
            for claim, own in zip(claims, evidence, strict=True)
        )
        return [
            Verdict(own, {each: 0.8 if each is own else 0.1 for each in Label}) for own in labels
        ]


def main(work: Work = WORK) -> None:
    (folder := work / "large").mkdir(parents=True, exist_ok=True)
    _text(folder)
    _audit(folder)
    _audit_page(folder)
    # Last, since a child's peak memory counts the models that this process has loaded.
    _sheet(folder)


def _sheet(folder: Path) -> None:
    draw = random.Random(0)
    with xlsxwriter.Workbook(folder / "stock.xlsx", {"constant_memory": True}) as book:
        sheet = book.add_worksheet("Stock")
        sheet.write_row(0, 0, ["Part", "Colour", "Shelf", "Price", "In stock"])
        for n in range(1, _ROWS + 1):
            colour = draw.choice(["red", "green", "blue"])
            sheet.write_row(n, 0, [f"P{n}", colour, n % 400, draw.randint(1, 900), n % 71])
    _show("indexing 100,000 rows", fever("index", folder / "stock.xlsx", "--out", folder / "index"))
    result = Pipeline(folder / "index").check("Part P73219 is on shelf 19.")
    print(f"  {result.verdict.label}: {result.evidence[0].text}")


def _text(folder: Path) -> None:
    (source := folder / "source.txt").write_text("The mill has 3 wheels.")
    for count in (500, 5000):
        (text := folder / "text.txt").write_text(
            " ".join(f"It has {n} wheels." for n in range(count))
        )
        usage = fever("check", "--text", text, "--context", source, *_STAND_IN)
        _show(f"{count:,} sentences that start with a pronoun", usage)


def _audit(folder: Path) -> None:
    context = [f"Crate {n} holds {n + 2} jars." for n in range(5)]
    rows = (
        {"id": n, "context": context, "answer": " ".join(context) + " 1 is lost." * (n % 5 == 0)}
        | {"faithful": n % 4 > 0}
        for n in range(_ANSWERS)
    )
    gold, out = write(folder / "answers.jsonl", rows), folder / "audit.jsonl"
    _show("auditing 10,000 answers", fever("audit", gold, *_STAND_IN, "--out", out))
    _show("scoring them", fever("score", out, "--gold", gold))
    _show("scoring and comparing them", fever("score", out, "--gold", gold, "--against", out))


def _audit_page(folder: Path) -> None:
    from playwright.sync_api import sync_playwright

    context = [f"Crate {n} in the north shed holds {n + 2} jars of jam." for n in range(45)]
    rows = (
        {"id": n, "context": " ".join(context), "answer": f"{' '.join(context[:6])} {n} are lost."}
        for n in range(_ANSWERS // 10)
    )
    outputs = "--out", folder / "few.jsonl", "--html", (page := folder / "audit.html")
    fever("audit", write(folder / "few-answers.jsonl", rows), *_STAND_IN, *outputs)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        started = time.perf_counter()
        tab.goto(page.resolve().as_uri())
        tab.locator(".claim.chosen").first.wait_for()
        seconds = time.perf_counter() - started
    print(f"opening a page of 1,000 answers ({page.stat().st_size >> 20} MB): {seconds:.1f} s")


def _show(what: str, usage: Usage) -> None:
    times = f"{usage.seconds:.1f} s ({usage.cpu_seconds:.1f} s of CPU)"
    print(f"{what}: {times}, peak {usage.peak_gb:.2f} GB", flush=True)


if __name__ == "__main__":
    typer.run(main)

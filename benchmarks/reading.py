"""How fast PDFs are indexed, and how much memory a large text file takes."""

import random
import shutil
from pathlib import Path
from typing import Annotated

import pypdfium2
import typer

from benchmarks.harness import WORK, Work, fever

_TEXT_BYTES = 50_000_000


def main(
    data: Annotated[Path, typer.Option("--documents", envvar="FEVER_DOCUMENTS")],
    work: Work = WORK,
    copies: Annotated[int, typer.Option(help="Of each PDF in the folder.")] = 5,
) -> None:
    folder, pages = work / "reading", 0
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "pdf").mkdir(parents=True)
    for number, path in enumerate(sorted(data.rglob("*.pdf")) * copies):
        shutil.copyfile(path, folder / f"pdf/{number}.pdf")
        pages += len(pypdfium2.PdfDocument(path))
    usage = fever("index", folder / "pdf", "--out", folder / "pdf-index")
    print(f"{pages} PDF pages: {60 * pages / usage.seconds:,.0f} a minute", flush=True)

    paragraphs = [
        p for path in sorted(data.rglob("*.md")) for p in path.read_text("utf-8").split("\n\n")
    ]
    draw = random.Random(0)
    with (folder / "large.txt").open("wb") as file:
        while file.tell() < _TEXT_BYTES:
            file.write(draw.choice(paragraphs).encode() + b"\n\n")
    usage = fever("index", folder / "large.txt", "--out", folder / "text-index")
    print(f"a 50 MB text file: {usage.seconds:.0f} s, peak {usage.peak_gb:.2f} GB")


if __name__ == "__main__":
    typer.run(main)

"""Index and search a generated dump of FEVER's size, and one of a tenth of it."""

import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.generated_dump import FILES, generate
from benchmarks.harness import WORK, Slice, Work, fever, read, share, slice_index
from fever_pipeline.corpus.index import Index
from fever_pipeline.formats.claim_file import ReadOptions
from fever_pipeline.models.runtime import usable_cores
from fever_pipeline.scoring.matching import read_gold

FEVER_PAGES = 5_416_537


def main(
    data: Slice,
    work: Work = WORK,
    pages: Annotated[list[int] | None, typer.Option(help="A dump's size. May be repeated.")] = None,
    reuse: Annotated[bool, typer.Option(help="Keep indexes that exist, and only search.")] = False,
) -> None:
    _retrieve("slice", slice_index(data, work), data, work)
    for size in pages or [FEVER_PAGES // 10, FEVER_PAGES]:
        dump, index = work / f"dump-{size}", work / f"index-{size}"
        if len(list(dump.glob("*.jsonl"))) < FILES:
            # In a process of its own, since a child's peak memory starts at its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(_generate, data, size, dump).result()
        if reuse and index.exists():
            _retrieve(f"{size:,} pages", index, data, work)
            continue
        usage = fever("index", dump, "--out", index)
        print(
            f"{size:,} pages ({_gigabytes(dump):.1f} GB): indexed in {usage.seconds / 60:.1f} min "
            f"({usage.cpu_seconds / 60:.1f} of CPU), peak {usage.peak_gb:.2f} GB, index "
            f"{_gigabytes(index):.1f} GB",
            flush=True,
        )
        _retrieve(f"{size:,} pages", index, data, work)


def _generate(data: Path, size: int, dump: Path) -> None:
    generate(read(data / "wiki-pages.jsonl"), size, dump)


def _retrieve(name: str, index: Path, data: Path, work: Path) -> None:
    started = time.perf_counter()
    Index(index)
    opening = time.perf_counter() - started
    claims, out = data / "dev_report.jsonl", work / "pages.jsonl"
    usage = fever(
        "retrieve",
        claims,
        "--index",
        index,
        "--no-cache",
        "--workers",
        usable_cores(),
        "--out",
        out,
    )
    golds = read_gold(claims, ReadOptions())
    found = [
        (g, row["predicted_pages"]) for g, row in zip(golds, read(out), strict=True) if g.groups
    ]

    def recall(depth: int | None) -> str:
        return share(
            any({page for page, _ in group} <= set(pages[:depth]) for group in gold.groups)
            for gold, pages in found
        )

    print(
        f"{name}: opens in {opening:.3f} s; {len(golds) / usage.seconds:.0f} claims/s, "
        f"peak {usage.peak_gb:.2f} GB; page recall {recall(None)} in "
        f"{sum(len(pages) for _, pages in found) / len(found):.1f} pages, {recall(5)} in the "
        "first 5",
        flush=True,
    )


def _gigabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*")) / 1e9


if __name__ == "__main__":
    typer.run(main)

"""End-to-end figures on the slice's `dev_report`, with intervals and paired comparisons."""

import logging
import unicodedata
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.harness import (
    WORK,
    Slice,
    Work,
    fever,
    read,
    scored,
    share,
    slice_index,
    write,
)
from fever_pipeline.report.pages import render
from fever_pipeline.scoring.comparison import compare, mcnemar
from fever_pipeline.scoring.figures import figures
from fever_pipeline.scoring.prediction import Outcome


def main(
    data: Slice,
    work: Work = WORK,
    preset: str = "default",
    limit: Annotated[int | None, typer.Option(help="Only the first claims.")] = None,
    plot: Annotated[
        Path | None, typer.Option(help="Write the reliability plot here, as SVG.")
    ] = None,
    untrained: Annotated[bool, typer.Option(help="Also run the untrained selector.")] = False,
) -> None:
    logging.disable(logging.WARNING)  # The peers' files cover more claims, and each would say so.
    claims = write(work / f"claims-{preset}.jsonl", read(data / "dev_report.jsonl")[:limit])
    out = work / f"report-{preset}.jsonl"
    flags: list[object] = ["--index", slice_index(data, work), "--preset", preset]
    fever("run", claims, *flags, "--out", out)
    ours = scored(out, claims)
    verifiable = [each for each in ours if each.is_verifiable]
    partial = set(
        unicodedata.normalize("NFD", (data / "partial-pages.txt").read_text("utf-8")).split("\n")
    )
    whole = [each for each in verifiable if not {page for page, _ in each.gold.pointers} & partial]
    result = figures(ours)

    print("label accuracy", share(each.has_right_label for each in ours))
    print("FEVER score", share(each.is_strictly_right for each in ours))
    print("recall at 5", share(each.has_whole_group for each in verifiable))
    print(
        "  two-page claims",
        share(each.has_whole_group for each in verifiable if each.gold.needs_two_pages),
    )
    print("  gold pages whole", share(each.has_whole_group for each in whole))
    print(f"expected calibration error {result['calibration']['expected_error']:.4f}")
    for threshold in (0.7, 0.9):
        sure = [each for each in ours if (each.prediction.confidence or 0) >= threshold]
        print(
            f"accuracy at confidence {threshold} or more",
            share(each.has_right_label for each in sure),
        )
    print("confusion", result["confusion"])
    for peer in sorted((data / "peers").glob("*.jsonl")):
        row = compare(ours, scored(peer, claims))["label_accuracy"]
        low, high = row["interval"]
        print(
            f"{peer.stem}: {row['other']:.2%}; ours {row['difference']:+.2%} ({low:+.2%} to "
            f"{high:+.2%}), p={row['p_value']:.2g}"
        )
    if plot:
        svg = render("reliability.svg", bins=result["calibration"]["bins"])
        plot.write_text(
            svg.replace("<svg ", '<svg width="400" style="background:#fff" ', 1) + "\n", "utf-8"
        )
    if untrained:
        _against_untrained(verifiable, out, flags, work)


def _against_untrained(
    trained: Sequence[Outcome], run: Path, flags: list[object], work: Path
) -> None:
    ids = {each.gold.claim.id for each in trained}
    pages, out = (
        write(work / "verifiable.jsonl", (row for row in read(run) if row["id"] in ids)),
        work / "untrained.jsonl",
    )
    fever("select", pages, *flags, "--selector", "untrained", "--out", out)
    theirs = [tuple(map(tuple, row["predicted_evidence"])) for row in read(out)]
    for depth in (1, 5):
        pairs = [
            [
                any(group <= set(evidence[:depth]) for group in each.gold.groups)
                for evidence in (each.counted_evidence, other)
            ]
            for each, other in zip(trained, theirs, strict=True)
        ]
        p_value = mcnemar(pairs.count([True, False]), pairs.count([False, True]))
        print(
            f"recall at {depth}: trained {share(a for a, _ in pairs)}; untrained "
            f"{share(b for _, b in pairs)}; p={p_value:.2g}"
        )


if __name__ == "__main__":
    typer.run(main)

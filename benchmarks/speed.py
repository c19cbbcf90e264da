"""The plain script and the presets side by side, as whole processes with an empty cache.

With `--device cuda` all run on the GPU, and its verdicts are compared with the CPU's.
"""

import json
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.harness import (
    WORK,
    Slice,
    Usage,
    Work,
    fever,
    measure,
    read,
    scored,
    slice_index,
    write,
)
from fever_pipeline import Claim, Pipeline
from fever_pipeline.scoring.figures import headline

_SHARE_CLAIMS = 32


def main(
    data: Slice,
    work: Work = WORK,
    claims: int = 300,
    device: str = "cpu",
    presets: str = "default,fast",
    against_torch: Annotated[
        bool, typer.Option(help="Compare verdicts with torch on the CPU. Always done for a GPU.")
    ] = False,
) -> None:
    index = slice_index(data, work)
    file = write(work / "speed-claims.jsonl", read(data / "dev_report.jsonl")[:claims])
    out = work / "speed-plain.jsonl"
    plain = measure(
        [
            sys.executable,
            "-m",
            "benchmarks.plain_script",
            data / "wiki-pages.jsonl",
            file,
            out,
            "--device",
            device,
        ]
    )
    _report("plain script", plain, plain, out, file)
    for preset in presets.split(","):
        flags = ["--index", index, "--preset", preset, "--device", device]
        # Exporting the models is part of installing, as downloading them is for the script.
        fever("check", "Paris is in France.", *flags, "--no-cache")
        out = work / f"speed-{preset}.jsonl"
        _report(preset, fever("run", file, *flags, "--no-cache", "--out", out), plain, out, file)
        with ProcessPoolExecutor(1) as pool:
            print(
                "  share of time:",
                pool.submit(_stage_shares, index, file, preset, device).result(),
                flush=True,
            )
    if against_torch or device != "cpu":
        oracle = work / "speed-torch.jsonl"
        fever(
            "run", file, "--index", index, "--device", "cpu", "--runtime", "torch", "--out", oracle
        )
        pairs = list(zip(read(work / "speed-default.jsonl"), read(oracle), strict=True))
        agreement = sum(a["predicted_label"] == b["predicted_label"] for a, b in pairs) / len(pairs)
        print(
            f"same verdict as torch on the CPU: {agreement:.1%};",
            json.dumps(headline(scored(oracle, file), True)),
        )


def _report(name: str, usage: Usage, plain: Usage, out: Path, gold: Path) -> None:
    result = headline(scored(out, gold), with_evidence=True)
    print(
        f"{name}: {result['claims'] / usage.seconds:.2f} claims/s, "
        f"{plain.seconds / usage.seconds:.1f}x; "
        f"accuracy {result['label_accuracy']:.1%}, FEVER score {result['fever_score']:.1%}; "
        f"peak {usage.peak_gb:.2f} GB",
        flush=True,
    )


def _stage_shares(index: Path, file: Path, preset: str, device: str) -> str:
    pipeline = Pipeline(index, preset=preset, device=device, cache=False)
    pipeline.load()
    claims = [Claim(row["id"], row["claim"]) for row in read(file)[:_SHARE_CLAIMS]]
    marks = [time.perf_counter()]
    pages = pipeline.retrieve(claims)
    marks.append(time.perf_counter())
    evidence = pipeline.select(claims, pages)
    marks.append(time.perf_counter())
    pipeline.verify(claims, evidence)
    marks.append(time.perf_counter())
    stages = enumerate(("retrieve", "select", "verify"))
    return ", ".join(
        f"{name} {(marks[i + 1] - marks[i]) / (marks[-1] - marks[0]):.0%}" for i, name in stages
    )


if __name__ == "__main__":
    typer.run(main)

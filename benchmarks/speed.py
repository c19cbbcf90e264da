"""The plain script and the presets side by side, as whole processes with an empty cache.

With `--device cuda` it checks a GPU instead: the default preset's rate, and that its labels are
the CPU's. The exit status is 1 if either falls short.
"""

import compileall
import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Annotated

import typer

from benchmarks import answer_speed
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
from fever_pipeline.core.storage import RESOURCES
from fever_pipeline.scoring.figures import headline

_SHARE_CLAIMS, _STARTS = 32, 9
_GPU_CLAIMS_A_SECOND, _GPU_AGREEMENT = 300, 0.99
# Enough that starting the workers and loading the models is a small part of the time.
_GPU_ROUNDS = 10


def main(
    data: Slice,
    general: Annotated[
        Path | None, typer.Option(envvar="FEVER_GENERAL", help="Also time answers.")
    ] = None,
    work: Work = WORK,
    claims: int = 300,
    device: str = "cpu",
    presets: str = "default,fast",
    against_torch: Annotated[bool, typer.Option(help="Compare verdicts with torch's.")] = False,
) -> None:
    index = slice_index(data, work)
    file = write(work / "speed-claims.jsonl", read(data / "dev_report.jsonl")[:claims])
    if device != "cpu":
        raise typer.Exit(0 if _is_gpu_fit(data, work, index, file, device) else 1)
    out = work / "speed-plain.jsonl"
    plain = measure(
        [sys.executable, "-m", "benchmarks.plain_script", data / "wiki-pages.jsonl", file, out]
    )
    _report("plain script", plain, plain, out, file)
    for preset in presets.split(","):
        flags = ["--index", index, "--preset", preset, "--device", "cpu"]
        # Exporting the models is part of installing, as downloading them is for the script.
        fever("check", "Paris is in France.", *flags, "--no-cache")
        out = work / f"speed-{preset}.jsonl"
        _report(preset, fever("run", file, *flags, "--no-cache", "--out", out), plain, out, file)
        with ProcessPoolExecutor(1) as pool:
            print(
                "  share of time:",
                pool.submit(_stage_shares, index, file, preset).result(),
                flush=True,
            )
    if against_torch:
        oracle = work / "speed-torch.jsonl"
        flags = ["--index", index, "--device", "cpu", "--runtime", "torch"]
        fever("run", file, *flags, "--out", oracle)
        agreement = _agreement(work / "speed-default.jsonl", oracle)
        print(f"same label as torch: {agreement:.1%};", headline(scored(oracle, file), True))
    _start_up(index, file)
    if general:
        answer_speed.report(general, presets.split(","))


def _start_up(index: Path, file: Path) -> None:
    """In turns, so that both meet the same noise."""
    # As pip does on installing, unless the install is editable.
    compileall.compile_dir(RESOURCES.parent, quiet=1)
    turns = [
        (
            fever("check", row["claim"], "--index", index, "--no-cache").seconds,
            measure([sys.executable, "-c", "import torch"]).seconds,
        )
        for row in read(file)[:_STARTS]
    ]
    check, torch = map(statistics.median, zip(*turns, strict=True))
    print(f"fever check: {check:.2f} s, {check / torch:.2f} of importing torch", flush=True)


def _is_gpu_fit(data: Path, work: Path, index: Path, compared: Path, device: str) -> bool:
    rows = read(data / "dev_report.jsonl") * _GPU_ROUNDS
    # Numbered, so that no round's scores are remembered from the last.
    timed = write(
        work / "gpu-claims.jsonl", ({"claim": f"{row['claim']} {n}"} for n, row in enumerate(rows))
    )
    flags = ["--index", index, "--no-cache", "--device"]
    for each in (device, "cpu"):
        fever("run", compared, *flags, each, "--out", work / f"labels-{each}.jsonl")
    agreement = _agreement(work / f"labels-{device}.jsonl", work / "labels-cpu.jsonl")
    rate = len(rows) / fever("run", timed, *flags, device, "--out", work / "gpu.jsonl").seconds
    print(f"{rate:.0f} claims/s (at least {_GPU_CLAIMS_A_SECOND} wanted)")
    print(f"the CPU's label on {agreement:.1%} (at least {_GPU_AGREEMENT:.0%} wanted)")
    return rate >= _GPU_CLAIMS_A_SECOND and agreement >= _GPU_AGREEMENT


def _agreement(ours: Path, theirs: Path) -> float:
    pairs = list(zip(read(ours), read(theirs), strict=True))
    return sum(a["predicted_label"] == b["predicted_label"] for a, b in pairs) / len(pairs)


def _report(name: str, usage: Usage, plain: Usage, out: Path, gold: Path) -> None:
    result = headline(scored(out, gold), with_evidence=True)
    print(
        f"{name}: {result['claims'] / usage.seconds:.2f} claims/s, "
        f"{plain.seconds / usage.seconds:.1f}x; "
        f"accuracy {result['label_accuracy']:.1%}, FEVER score {result['fever_score']:.1%}; "
        f"peak {usage.peak_gb:.2f} GB",
        flush=True,
    )


def _stage_shares(index: Path, file: Path, preset: str) -> str:
    pipeline = Pipeline(index, preset=preset, device="cpu", cache=False)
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

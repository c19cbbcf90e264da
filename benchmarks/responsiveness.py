"""The time of --help, a repeated run, and memory as a claim file grows."""

import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

import typer

from benchmarks.harness import WORK, Slice, Work, fever, read, slice_index, write
from fever_pipeline import Claim, Label, Sentence, Verdict
from fever_pipeline.core.storage import fever_home

_REPEATS = 11


class StandIn:
    """All three stages at no cost, with results of the usual size, to leave only the plumbing."""

    fingerprint = "stand-in"

    def retrieve(self, claims: Sequence[Claim]) -> list[list[str]]:
        return [claim.text.split()[:5] for claim in claims]

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> list[list[Sentence]]:
        return [
            [Sentence(page, 0, c.text * 3) for page in ids]
            for c, ids in zip(claims, pages, strict=True)
        ]

    def verify(self, claims: Sequence[Claim], evidence: object) -> list[Verdict]:
        return [Verdict(Label.SUPPORTS, dict.fromkeys(Label, 1 / 3)) for _ in claims]


def main(data: Slice, work: Work = WORK) -> None:
    index, out = slice_index(data, work), work / "responsiveness.jsonl"
    rows = read(data / "dev_report.jsonl")
    fever("check", "Paris is in France.", "--index", index, "--no-cache")
    print(f"--help: {statistics.median(fever('--help').seconds for _ in range(_REPEATS)):.2f} s")

    with tempfile.TemporaryDirectory() as home:
        (Path(home) / "onnx").symlink_to(fever_home().resolve() / "onnx")
        file = write(work / "repeated.jsonl", rows[:150])
        first, again = (
            fever("run", file, "--index", index, "--out", out, FEVER_HOME=home).seconds
            for _ in range(2)
        )
        print(
            f"150 claims: {first:.1f} s, then {again:.2f} s: {first / again:.0f} times faster",
            flush=True,
        )
        stages = [
            f"--{stage}=benchmarks.responsiveness:StandIn"
            for stage in ("retriever", "selector", "verifier")
        ]
        for count in (1_000, 100_000):
            many = (
                {"id": n, "claim": f"{rows[n % len(rows)]['claim']} ({n})"} for n in range(count)
            )
            usage = fever(
                "run", write(work / "many.jsonl", many), *stages, "--out", out, FEVER_HOME=home
            )
            print(f"{count:,} claims through stand-in stages: peak {usage.peak_gb * 1000:.0f} MB")


if __name__ == "__main__":
    typer.run(main)

"""How long an answer of 7 sentences takes: beside a plain script, through the server, and as its
context grows. The answers are RAGTruth's, right and wrong as they come."""

import statistics
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import psutil
import requests

from benchmarks.harness import read, served
from fever_pipeline import Pipeline
from fever_pipeline.text.sentences import split_sentences

_SENTENCES, _CONTEXT_WORDS = 7, range(400, 600)
_TIMED, _GROWN, _SERVED = 6, 3, 16


class Case(NamedTuple):
    text: str
    context: str


def report(general: Path, presets: Sequence[str]) -> None:
    rows = read(general / "answers-dev.jsonl")
    cases = [
        Case(" ".join(sentences[:_SENTENCES]), row["context"])
        for row in rows
        if len(row["context"].split()) in _CONTEXT_WORDS
        and len(sentences := split_sentences(row["answer"])) >= _SENTENCES
    ]
    filler = "\n\n".join(dict.fromkeys(row["context"] for row in rows)).split(" ")
    timed = list({each.context: each for each in cases}.values())[:_TIMED]
    for preset in presets:
        _through_the_server(preset, cases[: 2 * _SERVED])
    from benchmarks.plain_answers import PlainChecker

    plain = _seconds(PlainChecker().check_text, timed)
    print(f"plain script: {plain:.2f} s an answer", flush=True)
    for preset in presets:
        pipeline = Pipeline(preset=preset, device="cpu", cache=False)
        pipeline.load()
        seconds = _seconds(pipeline.check_text, timed)
        print(f"{preset}: {seconds:.2f} s an answer, {plain / seconds:.1f}x")
        for words, own in ((5000, timed[:_GROWN]), (50_000, timed[_GROWN:])):
            grown = [Case(text, f"{c}\n\n{' '.join(filler[:words])}") for text, c in own]
            print(f"  with {words:,} more words: {_seconds(pipeline.check_text, grown):.2f} s")


def _seconds(check: Callable[[str, str], object], cases: Sequence[Case]) -> float:
    started = time.perf_counter()
    for case in cases:
        check(*case)
    return (time.perf_counter() - started) / len(cases)


def _through_the_server(preset: str, cases: Sequence[Case]) -> None:
    with served("--preset", preset, "--device", "cpu") as (url, process):

        def wait(case: Case) -> float:
            reply = requests.post(f"{url}/check", json=case._asdict(), timeout=300)
            reply.raise_for_status()
            return reply.elapsed.total_seconds()

        for clients, own in ((1, cases[::2]), (8, cases[1::2])):
            with ThreadPoolExecutor(clients) as pool:
                waits = list(pool.map(wait, own))
            slow = statistics.quantiles(waits, n=20, method="inclusive")[-1]
            held = psutil.Process(process).memory_info().rss / 1e9
            print(
                f"{preset} served to {clients}: median {statistics.median(waits):.2f} s, 95th "
                f"percentile {slow:.2f} s; {held:.2f} GB",
                flush=True,
            )

"""Twenty clients at once against `fever serve` on loopback, with the cache off."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests
import typer

from benchmarks.harness import read, served
from fever_pipeline import Pipeline


def main(clients: int = 20, requests_each: int = 6) -> None:
    claims = [row["claim"] for row in read(Path("data/demo-claims.jsonl"))]
    expected = {
        result.claim.text: result.verdict.probabilities for result in Pipeline().run(claims)
    }
    with served() as (url, _):

        def ask(number: int) -> tuple[bool, bool, float]:
            claim = claims[number % len(claims)]
            reply = requests.post(f"{url}/check", json={"claim": claim}, timeout=120)
            is_same = reply.ok and reply.json()["results"][0]["probabilities"] == expected[claim]
            return reply.ok, is_same, reply.elapsed.total_seconds()

        started = time.perf_counter()
        with ThreadPoolExecutor(clients) as pool:
            answered, same, waits = zip(*pool.map(ask, range(clients * requests_each)), strict=True)
        rate = len(waits) / (time.perf_counter() - started)
        batches = requests.get(f"{url}/health", timeout=10).json()["batches"]
    print(
        f"{len(waits)} requests from {clients} clients: {answered.count(False)} errors, "
        f"{sum(same)} equal to the library's answer, {batches} batches, {rate:.1f} a second, "
        f"median wait {statistics.median(waits):.1f} s"
    )


if __name__ == "__main__":
    typer.run(main)

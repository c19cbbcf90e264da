"""One thread runs the pipeline; requests that wait for it at the same time share a batch."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

from fever_pipeline.core.records import Claim, Result
from fever_pipeline.corpus.context import Context
from fever_pipeline.pipeline.pipeline import Pipeline

_BATCH_CLAIMS = 32


class QueueFullError(Exception):
    pass


class _Job(NamedTuple):
    claims: Sequence[str]
    explain: bool
    context: Context | None
    future: "Future[list[Result]]"

    @property
    def settings(self) -> object:
        """Jobs share a batch only if these are equal."""
        return self.explain, self.context


class Batcher:
    def __init__(self, pipeline: Pipeline, max_queue: int) -> None:
        self._pipeline = pipeline
        self._max_queue = max_queue
        self._jobs: deque[_Job] = deque()
        self._changed = threading.Condition()
        self.waiting = 0
        self.batches = 0
        threading.Thread(target=self._work, daemon=True).start()

    def submit(
        self, claims: Sequence[str], explain: bool, context: Context | None = None
    ) -> "Future[list[Result]]":
        job = _Job(claims, explain, context, Future())
        with self._changed:
            if self.waiting + len(claims) > self._max_queue:
                raise QueueFullError(
                    f"The queue holds {self.waiting} of at most {self._max_queue} claims. "
                    "Try again shortly, or send fewer."
                )
            self._jobs.append(job)
            self.waiting += len(claims)
            self._changed.notify()
        return job.future

    def _work(self) -> None:
        while True:
            if jobs := [
                job for job in self._next_batch() if job.future.set_running_or_notify_cancel()
            ]:
                self._answer(jobs)

    def _next_batch(self) -> list[_Job]:
        with self._changed:
            self._changed.wait_for(lambda: self._jobs)
            jobs = [self._jobs.popleft()]
            size = len(jobs[0].claims)
            while (
                self._jobs and self._jobs[0].settings == jobs[0].settings and size < _BATCH_CLAIMS
            ):
                jobs.append(self._jobs.popleft())
                size += len(jobs[-1].claims)
            self.waiting -= size
            self.batches += 1
        return jobs

    def _answer(self, jobs: list[_Job]) -> None:
        claims = [Claim(number, text) for job in jobs for number, text in enumerate(job.claims, 1)]
        try:
            results = list(
                self._pipeline.run(claims, explain=jobs[0].explain, context=jobs[0].context)
            )
        except Exception as error:
            # One request's fault must not fail those that shared its batch.
            if len(jobs) == 1:
                jobs[0].future.set_exception(error)
            else:
                for job in jobs:
                    self._answer([job])
            return
        for job in jobs:
            job.future.set_result(results[: len(job.claims)])
            del results[: len(job.claims)]

"""One thread runs the pipeline; requests that wait for it at the same time share a batch."""

import threading
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future
from typing import NamedTuple

from fever_pipeline.core.records import Result
from fever_pipeline.corpus.query import Query
from fever_pipeline.server.served import Served

_BATCH_CLAIMS = 32


class QueueFullError(Exception):
    pass


class _Job(NamedTuple):
    claims: Sequence[Query]
    explain: bool
    future: "Future[list[Result]]"


class Batcher:
    def __init__(self, served: Served, max_queue: int) -> None:
        self._served = served
        self.max_queue = max_queue
        self._jobs: deque[_Job] = deque()
        self._changed = threading.Condition()
        self.batches = 0
        threading.Thread(target=self._work, daemon=True).start()

    @property
    def waiting(self) -> int:
        with self._changed:
            return sum(len(job.claims) for job in self._jobs)

    def check_room(self, claims: int) -> None:
        if (waiting := self.waiting) + claims > self.max_queue:
            raise QueueFullError(
                f"The queue holds {waiting} of at most {self.max_queue} claims. Try again shortly."
            )

    def submit(self, claims: Sequence[Query], explain: bool) -> "Future[list[Result]]":
        """Cancelling the future takes the claims out of the queue."""
        job = _Job(claims, explain, Future())
        job.future.add_done_callback(self._drop_cancelled)
        with self._changed:
            self._jobs.append(job)
            self._changed.notify()
        return job.future

    def _drop_cancelled(self, _: object) -> None:
        with self._changed:
            self._jobs = deque(job for job in self._jobs if not job.future.cancelled())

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
            while self._jobs and self._jobs[0].explain == jobs[0].explain and size < _BATCH_CLAIMS:
                jobs.append(self._jobs.popleft())
                size += len(jobs[-1].claims)
            self.batches += 1
        return jobs

    def _answer(self, jobs: list[_Job]) -> None:
        claims = [claim for job in jobs for claim in job.claims]
        try:
            results = list(self._served.current.results(claims, jobs[0].explain))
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

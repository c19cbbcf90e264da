"""One check from the page: its findings as they grow, and the events that draw them."""

import json
import time
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from typing import Any

from fastapi import HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from fever_pipeline.answers.finish import Rules
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer, Result, Statement
from fever_pipeline.corpus.pages import Page
from fever_pipeline.report.findings import Findings
from fever_pipeline.report.pages import fragment
from fever_pipeline.server.batcher import Batcher
from fever_pipeline.server.checks import start_check, turns
from fever_pipeline.server.form import Form
from fever_pipeline.server.known import Known, as_json
from fever_pipeline.server.limits import LIMITS
from fever_pipeline.server.served import Served

# Each event draws the whole text, so checking goes on for this many times as long as one took.
_WORK_PER_EVENT = 10


class Review:
    """Making one reads the form's files, so that and all but `work` belong in a thread."""

    def __init__(self, served: Served, form: Form) -> None:
        if len(form.text) > LIMITS.text_characters:
            raise HTTPException(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"The text has {len(form.text):,} characters, and the limit is "
                f"{LIMITS.text_characters:,}. Check it in parts.",
            )
        self._served, self._chain, self._marks = served, served.current, form.marks
        answer = Answer(form.text, form.question)
        self._check = start_check(served, answer, Rules(), LIMITS.statements, form.sources())
        self._fingerprint = self._chain.fingerprint
        self.known = Known(self._check, form.known, self._fingerprint)
        self._passages: dict[str, Page] = {}
        self._drawn: tuple[Statement, ...] = ()

    async def work(self, batcher: Batcher, request: Request) -> AsyncIterator[None]:
        """Checks what is not known, and yields after each turn."""
        queries, positions = self._check.queries, iter(self.known.missing)
        # Explaining costs several times as much, and is for a close look at one claim.
        explain = len(queries) == 1 and self._chain.can_explain
        asked = [queries[position] for position in self.known.missing]
        async for results in turns(self._served, batcher, request, asked, explain):
            for result in results:
                self.known.put(next(positions), result)
            yield

    def findings(self) -> Findings:
        return self._findings_with(self.known.news().values())

    def _findings_with(self, new: Iterable[Result]) -> Findings:
        self._passages |= self._chain.passages(new, self._check.context)
        findings = Findings.of_check(self._check)
        return replace(findings, passages=self._passages, marks=self._marks)

    def event(self) -> dict[str, Any]:
        """The elements that changed, by id, and the results for the page to keep."""
        news = self.known.news()
        findings = self._findings_with(news.values())
        if self._drawn:
            html = {name: fragment(name, findings) for name in ("tally", "marked", "sources")}
            for number, part in enumerate(findings.statements):
                if part != self._drawn[number]:
                    html[f"claim-{number}"] = fragment("card", findings, number, "app")
        else:
            html = {"review": fragment("review", findings, "app")}
        self._drawn = findings.statements
        return {
            "checked": len(findings.results),
            "total": len(self._check.plan.claims),
            "isDone": self._check.is_done,
            "fingerprint": self._fingerprint,
            "html": html,
            "known": as_json(news),
        }

    @property
    def is_done(self) -> bool:
        return self._check.is_done


async def events(
    served: Served, batcher: Batcher, request: Request, form: Form
) -> AsyncIterator[str]:
    """A line of JSON for each step."""
    with suppress(ClientDisconnect):
        try:
            review = await run_in_threadpool(Review, served, form)
            yield _line(await run_in_threadpool(review.event))
            next_at = 0.0
            async for _ in review.work(batcher, request):
                if (started := time.monotonic()) >= next_at or review.is_done:
                    yield _line(await run_in_threadpool(review.event))
                    next_at = started + _WORK_PER_EVENT * (time.monotonic() - started)
        except HTTPException as refusal:
            yield _line({"error": refusal.detail})
        except FeverError as error:
            yield _line({"error": str(error)})


def _line(event: dict[str, Any]) -> str:
    return json.dumps(event) + "\n"

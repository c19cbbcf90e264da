"""A metric for DeepEval. That cannot share our environment, so this asks `fever serve`."""

import asyncio
import json
from typing import Any
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

from deepeval.metrics import BaseMetric

from fever_pipeline.core.errors import FeverError
from fever_pipeline.integrations.judgement import Judgement

_TIMEOUT_SECONDS = 600


class FaithfulnessMetric(BaseMetric):  # type: ignore[misc]
    """It succeeds if at least a `threshold` of the answer's statements are supported."""

    def __init__(self, url: str = "http://127.0.0.1:8000", threshold: float = 1.0) -> None:
        self.url = url
        self.threshold = threshold

    def measure(self, test_case: Any, *_: Any, **__: Any) -> float:
        if test_case.retrieval_context is None:
            raise FeverError(
                "The test case has no `retrieval_context`. Give it what was retrieved."
            )
        context = [getattr(each, "context", each) for each in test_case.retrieval_context]
        row = {"question": test_case.input, "answer": test_case.actual_output, "context": context}
        own = Judgement.of_row(self._audited(row))
        self.score, self.reason = own.score, own.reason
        self.success = own.passed or self.threshold <= own.score < 1
        return own.score

    async def a_measure(self, test_case: Any, *_: Any, **__: Any) -> float:
        return await asyncio.to_thread(self.measure, test_case)

    def is_successful(self) -> bool:
        return bool(self.success)

    @property
    def __name__(self) -> str:
        return "Faithfulness (fever)"

    def _audited(self, row: dict[str, Any]) -> Any:
        body = json.dumps({"answers": [row]}).encode()
        request = Request(
            f"{self.url.rstrip('/')}/audit", body, {"Content-Type": "application/json"}
        )
        try:
            # Straight to the server: a proxy from the environment would see the answers.
            with build_opener(ProxyHandler({})).open(request, timeout=_TIMEOUT_SECONDS) as reply:
                return json.load(reply)["results"][0]
        except HTTPError as error:
            raise FeverError(
                f"{self.url} refused: {error.read().decode(errors='replace')}"
            ) from error
        except OSError as error:
            raise FeverError(f"Nothing answers at {self.url}. Start `fever serve`.") from error

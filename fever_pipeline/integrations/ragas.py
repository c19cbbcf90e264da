"""A metric for RAGAS."""

import asyncio
from typing import TYPE_CHECKING

from ragas.metrics.collections import BaseMetric
from ragas.metrics.result import MetricResult

from fever_pipeline.integrations.judgement import NAME, judged

if TYPE_CHECKING:
    from fever_pipeline.pipeline.pipeline import Pipeline


class Faithfulness(BaseMetric):  # type: ignore[misc]
    def __init__(self, pipeline: "Pipeline | None" = None, name: str = NAME) -> None:
        super().__init__(name=name)
        self._pipeline = pipeline

    async def ascore(
        self, response: str, retrieved_contexts: list[str], user_input: str | None = None
    ) -> MetricResult:
        own = await asyncio.to_thread(
            judged, response, retrieved_contexts, user_input, self._pipeline
        )
        return MetricResult(value=own.score, reason=own.reason)

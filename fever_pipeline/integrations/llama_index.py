"""An evaluator for LlamaIndex."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from llama_index.core.evaluation import BaseEvaluator, EvaluationResult

from fever_pipeline.integrations.judgement import judged

if TYPE_CHECKING:
    from fever_pipeline.pipeline.pipeline import Pipeline


class FaithfulnessEvaluator(BaseEvaluator):  # type: ignore[misc]
    def __init__(self, pipeline: "Pipeline | None" = None) -> None:
        self._pipeline = pipeline

    async def aevaluate(
        self,
        query: str | None = None,
        response: str | None = None,
        contexts: Sequence[str] | None = None,
        **_: Any,
    ) -> EvaluationResult:
        own = await asyncio.to_thread(judged, response or "", contexts, query, self._pipeline)
        asked = {"query": query, "response": response, "contexts": contexts}
        return EvaluationResult(**asked, passing=own.passed, score=own.score, feedback=own.reason)

    def _get_prompts(self) -> dict[str, Any]:
        return {}

    def _update_prompts(self, prompts: dict[str, Any]) -> None:
        """It has none."""

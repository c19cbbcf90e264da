"""A Python assertion for promptfoo. The test's variables hold `context` and perhaps `question`."""

from typing import Any

from fever_pipeline.integrations.judgement import judged


def get_assert(output: str, context: dict[str, Any]) -> dict[str, Any]:
    given = context["vars"]
    own = judged(output, given.get("context"), given.get("question") or given.get("query"))
    return {"pass": own.passed, "score": own.score, "reason": own.reason}

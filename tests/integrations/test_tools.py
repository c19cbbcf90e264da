"""Each integration, against the real package with its telemetry off."""

import json
import os
import subprocess

import pytest

from fever_pipeline.integrations import assert_faithful
from fever_pipeline.integrations.promptfoo import get_assert
from tests.support import ROOT
from tests.wikis import require

pytestmark = pytest.mark.slow

QUESTION, CONTEXT = "How long do returns take?", ["Returns take 30 days."]
GIVEN = (
    f"import asyncio, json\nQ, C, ANSWERS = {QUESTION!r}, {CONTEXT!r}, ['30 days.', '90 days.']\n"
)
QUIET = {
    "RAGAS_DO_NOT_TRACK": "true",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "DEEPEVAL_UPDATE_WARNING_OPT_IN": "0",
    "LANGSMITH_TRACING": "false",
}
SCRIPTS = {
    "ragas": """
from fever_pipeline.integrations.ragas import Faithfulness
rows = [{"user_input": Q, "response": each, "retrieved_contexts": C} for each in ANSWERS]
found = [(each.value, each.reason) for each in (Faithfulness().score(**row) for row in rows)]
""",
    "llama_index": """
from fever_pipeline.integrations.llama_index import FaithfulnessEvaluator
results = [FaithfulnessEvaluator().evaluate(Q, each, C) for each in ANSWERS]
assert [each.passing for each in results] == [True, False]
found = [(each.score, each.feedback) for each in results]
""",
    "langsmith": """
from types import SimpleNamespace
from uuid import uuid4
from langchain_core.documents import Document
from langsmith.evaluation import run_evaluator
from fever_pipeline.integrations.langsmith import faithfulness
example = SimpleNamespace(id=uuid4(), inputs={"question": Q}, outputs={}, attachments={})
runs = [
    SimpleNamespace(id=uuid4(), outputs={"answer": each, "context": list(map(Document, C))})
    for each in ANSWERS
]
results = [run_evaluator(faithfulness).evaluate_run(run, example) for run in runs]
found = [(each.score, each.comment) for each in results]
""",
}
DEEPEVAL = """
from deepeval.metrics.utils import copy_metrics
from deepeval.test_case import LLMTestCase
from fever_pipeline.integrations.deepeval import FaithfulnessMetric
found = []
for answer in ANSWERS:
    (metric,) = copy_metrics([FaithfulnessMetric(URL)])
    case = LLMTestCase(input=Q, actual_output=answer, retrieval_context=C, context=["90 days."])
    found.append((asyncio.run(metric.a_measure(case)), metric.reason))
    assert metric.is_successful() is (answer == ANSWERS[0])
"""


def check_in(tools, script, folder):
    python = ROOT / ".tools" / tools / "bin/python"
    require(python.exists(), f"make .tools/{tools}/.installed")
    code = f"{GIVEN}{script}\nprint(json.dumps(found))"
    done = subprocess.run(
        [python, "-c", code], env=os.environ | QUIET, cwd=folder, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    (good, _), (bad, reason) = json.loads(done.stdout.splitlines()[-1])
    assert (good, bad) == (1, 0)
    assert 'refuted: "90' in reason


@pytest.mark.parametrize("tool", SCRIPTS)
def test_a_tool_that_shares_our_environment(tool, pipeline, tmp_path):
    check_in("evaluators", SCRIPTS[tool], tmp_path)


def test_deepeval_over_the_server(server, tmp_path):
    check_in("deepeval", f"URL = {server!r}\n{DEEPEVAL}", tmp_path)


def test_promptfoos_contract(pipeline):
    variables = {"vars": {"question": QUESTION, "context": CONTEXT[0]}}
    good, bad = (get_assert(answer, variables) for answer in ("30 days.", "90 days."))
    assert good == {"pass": True, "score": 1, "reason": "The answer is supported."}
    assert (bad["pass"], bad["score"]) == (False, 0)


def test_the_pytest_helper_shows_the_wrong_words_and_the_sources(pipeline):
    for answer in ("30 days.", "Sorry, I don't know."):
        assert_faithful(answer, CONTEXT, QUESTION, pipeline)
    with pytest.raises(AssertionError, match=r'refuted: "90.*the source says "30'):
        assert_faithful("They take 90 days.", CONTEXT, QUESTION, pipeline)

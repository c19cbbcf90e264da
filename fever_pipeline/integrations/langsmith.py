"""An evaluator function for LangSmith and openevals."""

from typing import Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.formats.answers import answer
from fever_pipeline.formats.fields import RowError
from fever_pipeline.integrations.judgement import NAME, judged


def faithfulness(*, inputs: dict[str, Any], outputs: dict[str, Any]) -> dict[str, Any]:
    """Between them, `inputs` and `outputs` hold the fields of a row of `fever audit`."""
    fields = inputs | outputs
    documents = {name: value for name, value in fields.items() if isinstance(value, list)}
    plain = {n: [getattr(each, "__dict__", each) for each in own] for n, own in documents.items()}
    try:
        found = answer(fields | plain)
    except RowError as error:
        raise FeverError(f"In the run's inputs and outputs, {error}") from error
    own = judged(found.text, found.context, found.question)
    return {"key": NAME, "score": own.score, "comment": own.reason}

"""Rows that hold an answer and the context that it was written from."""

import ast
import json
from typing import Any

from fever_pipeline.formats.fields import RowError, by_field_key
from fever_pipeline.formats.record_json import Row

# Ours, and then RAGAS's.
ANSWER_COLUMNS = ("answer", "response")
_CONTEXT_COLUMNS = ("context", "retrieved_contexts", "contexts")


def answer(row: Row) -> tuple[str, list[Any]]:
    text, context = _field(row, ANSWER_COLUMNS), _listed(_field(row, _CONTEXT_COLUMNS))
    if not isinstance(text, str) or not text.strip():
        raise RowError("the answer is empty, or is not text. Write one, or remove the row.")
    texts = [item.get("text") if isinstance(item, dict) else item for item in context]
    if not all(isinstance(each, str) for each in texts):
        raise RowError(
            'the context is malformed. Write a string, or a list of them or of {"title", "text"}.'
        )
    if any(
        "\ud800" <= character <= "\udfff"
        for character in json.dumps([text, context], ensure_ascii=False)
    ):
        raise RowError("the row holds half of a character. Retype it.")
    return text, context


def _field(row: Row, names: tuple[str, ...]) -> Any:
    fields = by_field_key(row)
    for name in names:
        if name in fields:
            return fields[name]
    raise RowError(f"there is no `{names[0]}` or `{names[1]}` among the fields. Add one.")


def _listed(context: Any) -> list[Any]:
    """In a table's cell a list stands as JSON, or as pandas writes it."""
    if isinstance(context, str) and context.startswith(("['", '["', "[{", "[]")):
        for parse in (json.loads, ast.literal_eval):
            try:
                return list(parse(context))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
    return context if isinstance(context, list) else [context]

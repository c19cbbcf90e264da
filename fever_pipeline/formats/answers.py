"""Rows that hold an answer and its context, as we and other tools write them."""

import ast
import json
import re
from collections.abc import Mapping, Sequence
from typing import Any

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer
from fever_pipeline.formats.chat_logs import from_messages
from fever_pipeline.formats.claim_file import parse_cell
from fever_pipeline.formats.fields import Row, RowError, by_field_key, field_key
from fever_pipeline.text.claims import has_half_a_character

# In DeepEval's rows `context` is the gold text, so what was retrieved comes first.
COLUMNS = {
    "answer": ("answer", "response", "actual_output"),
    "context": ("retrieval_context", "retrieved_contexts", "context", "contexts"),
    "question": ("question", "user_input", "input"),
}
ANSWER_COLUMNS = (*COLUMNS["answer"], "messages")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_QUOTED_ITEMS = re.compile(rf"\[(?:(?:{_QUOTED})[\s,]*)+\]\s*", re.S)
_TABLE_RULE = re.compile(r"\| ?:?-{2,}")

FieldNames = Mapping[str, str]
"""The user's own names for `answer`, `context` and `question`."""


def field_names(given: Sequence[str]) -> dict[str, str]:
    """From flags such as `answer=reply`."""
    names = {}
    for ours, _, theirs in (each.partition("=") for each in given):
        if ours not in (*COLUMNS, "id") or not theirs:
            raise FeverError(
                f"--field {ours} is not understood. Write answer=NAME, context=NAME, "
                "question=NAME or id=NAME."
            )
        names[ours] = theirs
    return names


def answer(row: Row, names: FieldNames | None = None) -> Answer:
    """`names` is None where the user has no way to give any."""
    fields = by_field_key(row)
    found = from_messages(parse_cell(fields["messages"])) if fields.get("messages") else {}
    for ours, columns in COLUMNS.items():
        is_deepeval = ours == "context" and "actual_output" in fields
        if names and ours in names:
            found[ours] = _at_path(fields, names[ours])
        elif column := next(
            (c for c in columns[: 1 if is_deepeval else None] if c in fields), None
        ):
            found[ours] = (
                _unjoined(fields[column]) if column == "retrieval_context" else fields[column]
            )
        elif ours not in found and ours != "question":
            naming = "" if names is None else f", or name it with --field {ours}=NAME"
            raise RowError(
                f"there is no `{columns[0] if is_deepeval else ours}` among the fields "
                f"({', '.join(list(row)[:8])}). Add one{naming}."
            )
    text, question = found["answer"], found.get("question") or ""
    if isinstance(text, int | float):  # A spreadsheet's cell, or JSON, holds a bare figure so.
        text = str(text)
    if not isinstance(text, str) or not text.strip():
        raise RowError("the answer is empty, or is not text. Write one, or remove the row.")
    if not isinstance(question, str):
        raise RowError("the question is not text. Write it as a string, or leave it out.")
    context = _listed(found["context"])
    if has_half_a_character(json.dumps([text, question, context], ensure_ascii=False)):
        raise RowError("the row holds half of a character. Retype it.")
    return Answer(text, question, context)


def _at_path(fields: Row, path: str) -> Any:
    """A name with dots may lead into nested objects."""
    if field_key(path) in fields:
        return fields[field_key(path)]
    value: Any = fields
    for step in map(field_key, path.split(".")):
        value = parse_cell(value)
        if not isinstance(value, dict) or step not in (value := by_field_key(value)):
            raise RowError(f"there is no `{path}` among the fields. Check --field.")
        value = value[step]
    return value


def _unjoined(context: Any) -> Any:
    """DeepEval joins passages with bars. A table has bars of its own, and is left whole."""
    is_joined = isinstance(context, str) and not context.startswith(("[", "{"))
    return context.split("|") if is_joined and not _TABLE_RULE.search(context) else context


def _listed(context: Any) -> list[Any]:
    """In a table's cell a list of passages stands as JSON, or as pandas writes it. A string of
    other JSON, such as a tool's result, is one passage."""
    if isinstance(context, str) and context.startswith(("['", '["', "[{", "[]")):
        for parse in (json.loads, _python_list):
            try:
                items = list(parse(context))
            except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
                continue
            if all(isinstance(each, str) or {"text", "page_content"} & {*each} for each in items):
                return items
    items = context if isinstance(context, list) else [] if context is None else [context]
    return [
        each if isinstance(each, str | dict) else json.dumps(each or "").strip('"')
        for each in items
    ]


def _python_list(cell: str) -> Any:
    """An array is written with no commas, and Python would run its strings together."""
    if _QUOTED_ITEMS.fullmatch(cell):
        return [ast.literal_eval(item) for item in re.findall(_QUOTED, cell, re.S)]
    return ast.literal_eval(re.sub(r"(?<=\})\s+(?=\{['\"])", ", ", cell))

"""A conversation as the last answer, the question before it, and what the model was given."""

import json
from collections.abc import Iterator
from typing import Any

from fever_pipeline.formats.fields import Row, RowError

_ROLES = {"human": "user", "ai": "assistant", "developer": "system", "function": "tool"}


def from_messages(messages: Any) -> Row:
    if not isinstance(messages, list) or not all(isinstance(each, dict) for each in messages):
        raise RowError('`messages` is malformed. Write a list of {"role", "content"}.')
    turns = [turn for message in messages for turn in _turns(message) if turn[1].strip()]
    replies = [i for i, (role, _) in enumerate(turns) if role == "assistant"]
    if not replies:
        raise RowError("no message is the assistant's. Add its answer, or remove the row.")
    before = turns[: replies[-1]]
    return {
        "answer": turns[replies[-1]][1],
        "question": next((text for role, text in reversed(before) if role == "user"), ""),
        "context": [text for role, text in before if role in ("system", "tool")],
    }


def _turns(message: Row) -> Iterator[tuple[str, str]]:
    """Some APIs send a tool's result as a part of the user's message."""
    role = str(message.get("role") or message.get("type"))
    content = message.get("content")
    parts = content if isinstance(content, list) else [content]
    results = [
        each for each in parts if isinstance(each, dict) and each.get("type") == "tool_result"
    ]
    yield from (("tool", _text(each.get("content"))) for each in results)
    yield (
        _ROLES.get(role, role),
        _text([p for p in parts if p not in results] if results else content),
    )


def _text(content: Any) -> str:
    """Parts that are not text, such as pictures and calls of tools, are left out."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, list) and all(
        isinstance(p, str) or "type" in _fields(p) for p in content
    ):
        texts = [part if isinstance(part, str) else part.get("text") for part in content]
        if any(texts) or all(_fields(part).get("type") in _OTHER_PARTS for part in content):
            return "\n\n".join(filter(None, texts))
    return json.dumps(content, ensure_ascii=False)


def _fields(part: Any) -> Row:
    return part if isinstance(part, dict) else {}


_OTHER_PARTS = ("text", "image", "image_url", "tool_use", "tool_call", "thinking", "file")

"""What is wrong with a request, in words that name the field and the fix."""

from typing import Any

from fastapi import Request

_WANTED = {
    "string": "a string",
    "list": "a list",
    "bool": "true or false",
    "float": "a number",
    "dict": "an object",
}
_NUMBER_OUT_OF_RANGE = ("greater_than_equal", "less_than_equal")


def refusal_text(request: Request, error: Any) -> str:
    """`error` is one of pydantic's."""
    kind, path = error["type"], error["loc"][1:]
    is_json = "json" in request.headers.get("content-type", "")
    if request.method == "POST" and not is_json:
        return "The request is not marked as JSON. Send the header Content-Type: application/json."
    if kind == "json_invalid":
        cause = error["ctx"]["error"]
        return f"The body is not valid JSON ({cause}, at character {path[0]}). Mend it."
    cause = error["msg"].removeprefix("Value error, ")
    if not path:
        is_ours = kind == "value_error"
        return _capitalised(cause) if is_ours else 'Send a JSON object, such as {"claim": "..."}.'
    field = "".join(f"[{each}]" if isinstance(each, int) else each for each in path)
    if kind == "extra_forbidden":
        return f"There is no field `{field}`. Leave it out; /docs lists the fields."
    if kind == "missing":
        return f"`{field}` is missing. Add it."
    if kind in _NUMBER_OUT_OF_RANGE:
        return f"`{field}` is out of range. Give a number from 0 to 1."
    if kind == "too_long":
        return f"`{field}` has over {error['ctx']['max_length']} items. Send them in parts."
    if kind == "too_short":
        return f"`{field}` is empty. Give it at least one item."
    if kind == "string_unicode":
        return f"`{field}` holds half of a character. Send it as UTF-8."
    if wanted := _WANTED.get(kind.partition("_")[0]):
        return f"`{field}` is of the wrong kind. Make it {wanted}."
    return f"`{field}`: {cause}"


def _capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

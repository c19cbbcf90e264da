"""What each command needs of a row, with the message for a row that lacks it."""

from typing import Any

from fever_pipeline.core.records import Claim, Sentence, Setting
from fever_pipeline.formats.fields import Row, RowError, by_field_key
from fever_pipeline.text.claims import claim_problem, has_half_a_character


def claim(row: Row) -> Claim:
    if "claim" not in row:
        if "lines" in row:
            raise RowError("this is a page, not a claim. Pages go to `fever index`.")
        fields = ", ".join(list(row)[:8])
        raise RowError(
            f"there is no claim among the fields ({fields}). Name it with --claim-column."
        )
    text = "" if row["claim"] is None else row["claim"]
    if not isinstance(text, str):
        raise RowError("the claim is not text. Write it as a sentence.")
    if problem := claim_problem(text):
        raise RowError(problem)
    question = by_field_key(row).get("question") or ""
    if not isinstance(question, str) or has_half_a_character(question):
        raise RowError("the question is not text. Write it as a string, or leave it out.")
    return Claim(row["id"], text, Setting(question))


def with_pages(row: Row) -> tuple[Claim, list[str]]:
    pages = from_stage(row, "predicted_pages", "`fever retrieve`")
    if not isinstance(pages, list) or not all(isinstance(page, str) for page in pages):
        raise RowError('`predicted_pages` is not a list of page ids. Write it like ["Roald_Dahl"].')
    return claim(row), pages


def with_sentences(row: Row) -> tuple[Claim, list[Sentence], Any]:
    """The claim, its sentences, and those sentences as they stand in the row."""
    given = from_stage(row, "sentences", "`fever select`, or add your own sentences,")
    return claim(row), sentences(given), given


def sentences(given: Any) -> list[Sentence]:
    """A list of the selector's sentences or of strings; or one text with a sentence a line."""
    if isinstance(given, str):
        given = [line for line in given.splitlines() if line.strip()]
    if not isinstance(given, list):
        raise RowError('`sentences` is not a list. Write it like ["First.", "Second."].')
    return [_sentence(each, position) for position, each in enumerate(given)]


def from_stage(row: Row, field: str, command: str) -> Any:
    if field not in row:
        raise RowError(
            f"there is no `{field}`, so the file is from the wrong stage. Run {command} first."
        )
    return row[field]


def _sentence(value: Any, position: int) -> Sentence:
    fields = {"text": value} if isinstance(value, str) else value
    kinds: dict[str, Any] = dict.fromkeys(
        ("page", "text", "title", "source", "place", "quote"), str
    )
    kinds |= {"line": int, "source_line": int, "score": int | float}
    if isinstance(fields, dict) and "text" in fields:
        known = {name: fields[name] for name in kinds if fields.get(name) is not None}
        if "text" in known and all(isinstance(known[name], kinds[name]) for name in known):
            if has_half_a_character(known["text"] + known.get("title", "")):
                raise RowError(f"sentence {position + 1} holds half of a character. Retype it.")
            return Sentence(**{"page": "", "line": position, **known})
    raise RowError(f'sentence {position + 1} is malformed. Write a string, or {{"text": "..."}}.')

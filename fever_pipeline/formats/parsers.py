"""What each command needs of a row, with the message for a row that lacks it."""

import unicodedata
from typing import Any

from fever_pipeline.cached_stages import claim_problem
from fever_pipeline.formats.fields import RowError, parse_label
from fever_pipeline.gold import Gold, Pointer
from fever_pipeline.records import LABELS, Claim, Label, Sentence
from fever_pipeline.scoring.prediction import Prediction
from fever_pipeline.serial import Row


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
    return Claim(row["id"], text)


def with_pages(row: Row) -> tuple[Claim, list[str]]:
    pages = _from_stage(row, "predicted_pages", "`fever retrieve`")
    if not isinstance(pages, list) or not all(isinstance(page, str) for page in pages):
        raise RowError('`predicted_pages` is not a list of page ids. Write it like ["Roald_Dahl"].')
    return claim(row), pages


def with_sentences(row: Row) -> tuple[Claim, list[Sentence]]:
    given = _from_stage(row, "sentences", "`fever select`, or add your own sentences,")
    return claim(row), sentences(given)


def sentences(given: Any) -> list[Sentence]:
    """A list of the selector's sentences or of strings; or one text with a sentence a line."""
    if isinstance(given, str):
        given = [line for line in given.splitlines() if line.strip()]
    if not isinstance(given, list):
        raise RowError('`sentences` is not a list. Write it like ["First.", "Second."].')
    return [_sentence(each, position) for position, each in enumerate(given)]


def gold(row: Row) -> Gold:
    if row.get("label") in (None, ""):
        raise RowError(
            "there is no `label`, so these are not gold claims. Use a labelled file: FEVER's blind "
            "test can only be scored by its organisers."
        )
    label = parse_label(row["label"], "label")
    groups = () if label is Label.NOT_ENOUGH_INFO else _groups(row.get("evidence"))
    return Gold(Claim(row["id"], str(row.get("claim") or "")), label, groups)


def training_claim(row: Row) -> Gold:
    claim(row)
    return gold(row)


def prediction(row: Row) -> Prediction:
    label = parse_label(
        _from_stage(row, "predicted_label", "`fever verify` or `fever run`"), "predicted_label"
    )
    evidence = row.get("predicted_evidence")
    if evidence not in (None, "") and not isinstance(evidence, list):
        raise RowError('`predicted_evidence` is not a list. Write it like [["Roald_Dahl", 0]].')
    pages, shares = row.get("predicted_pages"), row.get("probabilities")
    has_shares = isinstance(shares, dict) and all(
        isinstance(shares.get(k), int | float) for k in LABELS
    )
    return Prediction(
        Claim(row["id"], str(row.get("claim") or "")),
        label,
        tuple(map(_pointer, evidence)) if isinstance(evidence, list) else None,
        tuple(_nfd(str(page)) for page in pages) if isinstance(pages, list) else None,
        tuple(sentences(row.get("sentences") or [])),
        row["probabilities"][label] if has_shares else None,
        is_respelt=isinstance(evidence, list) and any(page != _nfd(page) for page, _ in evidence),
    )


def _from_stage(row: Row, field: str, command: str) -> Any:
    if field not in row:
        raise RowError(
            f"there is no `{field}`, so the file is from the wrong stage. Run {command} first."
        )
    return row[field]


def _sentence(value: Any, position: int) -> Sentence:
    fields = {"text": value} if isinstance(value, str) else value
    kinds: dict[str, Any] = dict.fromkeys(("page", "text", "title", "source", "place"), str)
    kinds |= {"line": int, "score": int | float}
    if isinstance(fields, dict) and "text" in fields:
        known = {name: fields[name] for name in kinds if fields.get(name) is not None}
        if "text" in known and all(isinstance(known[name], kinds[name]) for name in known):
            if any("\ud800" <= c <= "\udfff" for c in known["text"] + known.get("title", "")):
                raise RowError(f"sentence {position + 1} holds half of a character. Retype it.")
            return Sentence(**{"page": "", "line": position, **known})
    raise RowError(f'sentence {position + 1} is malformed. Write a string, or {{"text": "..."}}.')


def _groups(evidence: Any) -> tuple[frozenset[Pointer], ...]:
    """FEVER's groups. Other data sets keep text or objects under `evidence`, which point
    nowhere."""
    if not isinstance(evidence, list) or not all(isinstance(group, list) for group in evidence):
        return ()
    if not all(isinstance(item, list) and len(item) == 4 for group in evidence for item in group):
        raise RowError(
            "`evidence` is malformed. Write groups of [annotation, evidence id, page, line]."
        )
    groups = (
        frozenset(_pointer(item[2:]) for item in group if item[2] is not None) for group in evidence
    )
    return tuple(dict.fromkeys(group for group in groups if group))


def _pointer(value: Any) -> Pointer:
    match value:
        case [str(page), int(line)] if not isinstance(line, bool):
            return _nfd(page), line
    raise RowError(f'{str(value)[:60]} points to no sentence. Write it like ["Roald_Dahl", 0].')


def _nfd(page: str) -> str:
    return unicodedata.normalize("NFD", page)

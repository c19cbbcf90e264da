"""Which of a table a claim is judged by: the rows that it names, and for "highest" or "only" their
whole column, since one row cannot show that."""

import re
from collections.abc import Sequence
from dataclasses import replace

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import MAX_PASSAGE_SENTENCES, Page
from fever_pipeline.text.normal_forms import terms

_OVER_ALL = re.compile(r"(?i)\b(?:\w{2,}est|most|least|only|top|maximum|minimum|worst|best)\b")
_NO_SUPERLATIVE = re.compile(
    r"(?i)\b(?:at (?:least|most)|\w*(?:(?<!sh)[^i]test|quest|terest|guest|rest|west))\b"
)
_FIGURE = re.compile(r"[^\w-]{0,3}(-?\d[\d,]*(?:\.\d+)?) ?[^\d]{0,12}")
_COLUMN_CHARACTERS = 500
_BEYOND_ONE_ROW = re.compile(r"(?i)\b(?:others?|than|all|any|every|each|same|next|previous|both)\b")
_NUMBERS = terms("zero one two three four five six seven eight nine ten eleven twelve")


def without_other_rows(claim: str, sentences: Sequence[Sentence]) -> list[Sentence]:
    """Where the claim names a row, its neighbours only offer figures that are not its own."""
    if _BEYOND_ONE_ROW.search(claim) or _is_over_all(claim):
        return list(sentences)
    claimed = set(terms(claim))
    claimed |= {str(number) for number, word in enumerate(_NUMBERS) if word in claimed}
    rows = {}
    for each in sentences:
        if each.quote and len(cells := _cells(each.text)) > 1:
            column, name = next(iter(cells.items()))
            rows[each] = (each.page, column), set() < set(terms(name)) <= claimed
    named = {table for table, is_named in rows.values() if is_named}
    return [s for s in sentences if s not in rows or rows[s][1] or rows[s][0] not in named]


def with_column(claim: str, evidence: Sequence[Sentence], pages: Sequence[Page]) -> list[Sentence]:
    """The first row of the evidence that the claim names says how it stands among the others."""
    result = list(evidence)
    if not _is_over_all(claim):
        return result
    claimed, by_id = set(terms(claim)), {page.id: page for page in pages}
    for position, row in enumerate(evidence):
        cells = _cells(row.text) if row.quote and row.page in by_id else {}
        name = set(terms(next(iter(cells.values()), "")))
        if len(cells) > 1 and name and name <= claimed:
            column = _column(cells, claimed, by_id[row.page])
            result[position] = replace(row, text=f"{row.text}. {column}" if column else row.text)
            break
    return result


def _is_over_all(claim: str) -> bool:
    return bool(_OVER_ALL.search(_NO_SUPERLATIVE.sub("", claim)))


def _column(cells: dict[str, str], claimed: set[str], page: Page) -> str:
    key, *others = cells
    rows = [own for line in page.lines if key in (own := _cells(line.text))]
    # A table that fills its passage may go on in the next, and part of a column would mislead.
    if len(page.lines) == MAX_PASSAGE_SENTENCES or page.lines[0].number or len(rows) < 2:
        return ""
    name = max(
        others, key=lambda c: (len(claimed & set(terms(f"{c} {cells[c]}"))), _is_figure(cells[c]))
    )
    values = [(row[key], row[name]) for row in rows if name in row]
    opening = f"{name} of every {key}"
    if all(_is_figure(value) for _, value in values):
        values.sort(key=lambda each: -_number(each[1]))
        opening = f"{name}, from the highest ({values[0][0]}) to the lowest ({values[-1][0]})"
    listed = ", ".join(f"{own} {value}" for own, value in values)
    return (
        f"{opening}: {listed}" if len(listed) <= _COLUMN_CHARACTERS else opening * ("(" in opening)
    )


def _cells(row: str) -> dict[str, str]:
    parts = (cell.partition(": ") for cell in row.split("; "))
    return {column: value for column, _, value in parts if value}


def _is_figure(value: str) -> bool:
    return bool(_FIGURE.fullmatch(value))


def _number(value: str) -> float:
    return float(_FIGURE.findall(value)[0].replace(",", ""))

"""Whether the passages that a statement cites are there, and say what it says."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import NamedTuple

from fever_pipeline.core.records import Answer, Citation, CitationStatus, Label, Result, Statement
from fever_pipeline.corpus.context_items import Passage, context_items
from fever_pipeline.statements.citation_marks import ATTRIBUTION, MARK
from fever_pipeline.text.normal_forms import name_key

_LINK = re.compile(r"\[[^\]\n]{1,200}\]\((https?://[^()\s]+|[^()\s]+\.\w{2,4})\)")
_DEFINITION = re.compile(r"^\W{0,4}\[\^?(\w{1,20})\]:?\s+(\S.*)$", re.M)
_NUMBERS = re.compile(r"(?i)\W*(?:[a-z]+\W*)*?((?:\d{1,3}(?:\W+(?:and )?[a-z ]*)?)+)\W*")
_RANGE = re.compile(r"(\d+)(?: ?[-\u2013] ?(\d+))?")
_FILE_SEARCH = re.compile(r"\u3010\d+(?::\d+)?\u2020(.+)\u3011")
_LABEL = re.compile(r"(?i)^\W*(?:see |from )?(?:sources?|doc(?:ument)?|file|ref(?:erence)?):")
# A context that is one string may number its passages itself.
_OWN_NUMBERING = re.compile(r"(?im)^\W{0,4}(?:passage|document|doc|source|context)? ?\[?\d+[\]:]")
_LONGEST_RANGE = 20


class Cited(NamedTuple):
    """`passage` is the number of the context's item, from 0, or None if there is no such item."""

    mark: str
    passage: int | None


class Citable:
    """An answer's passages, by the numbers and names that it may cite them by."""

    def __init__(self, answer: Answer) -> None:
        items = [] if answer.context is None else context_items(answer.context)
        passages = [each for each in items if isinstance(each, Passage)]
        self.count = len(passages) if len(passages) == len(items) else 0
        self._texts = [each.text for each in passages]
        self._names = list(map(_names, passages))
        self._footnotes = {match[1]: match[2] for match in _DEFINITION.finditer(answer.text)}
        self._first = 0 if re.search(r"\[(?:doc)?0\]", answer.text) else 1
        if self.count == 1 and len(_OWN_NUMBERING.findall(self._texts[0])) > 1:
            self.count = 0

    def cited(self, statement: str) -> list[Cited]:
        """A name is judged only where the passages have names to compare it with."""
        if not self.count:
            return []
        found = [each for match in MARK.finditer(statement) for each in self._of_mark(match[0])]
        if (opening := ATTRIBUTION.match(statement)) and (number := _RANGE.search(opening[0])):
            found += self._of_mark(opening[0][number.start() :].partition(" ")[0])
        for link in _LINK.finditer(statement):
            is_quoted = any(link[1] in text for text in self._texts)
            if (passage := self._named(link[1])) is not None or not is_quoted:
                found.append(Cited(link[1], passage))
        return list(dict.fromkeys(found))

    def _of_mark(self, written: str) -> Iterator[Cited]:
        for mark in re.findall(r"\[[^\]]*\]", written) or [written.strip(" ,")]:
            search = _FILE_SEARCH.fullmatch(mark)
            name = search[1] if search else _LABEL.sub("", mark).strip("[]()^ ")
            passage = self._named(self._footnotes.get(name, name))
            numbers = None if search else _NUMBERS.fullmatch(name)
            if passage is not None:
                yield Cited(mark, passage)
            elif numbers and not (name in self._footnotes and any(self._names)):
                yield from (Cited(mark, self._numbered(n)) for n in _listed(numbers[1]))
            elif any(self._names) and name_key(name) != "source":
                yield Cited(mark, None)

    def _numbered(self, number: int) -> int | None:
        return number - self._first if 0 <= number - self._first < self.count else None

    def _named(self, written: str) -> int | None:
        """The passage with the longest of the names that these words hold. A number is a name only
        if it is all that they hold."""
        key = name_key(written)
        fits = [
            (len(name), -number)
            for number, names in enumerate(self._names)
            for name in names
            if name == key or (not name.isdecimal() and f" {name} " in f" {key} ")
        ]
        return -max(fits)[1] if fits else None


def passage_groups(cited: Sequence[Cited], count: int) -> list[tuple[int, ...]]:
    """What a statement must be checked against again: each cited passage, and all of them."""
    passages = _passages(cited)
    groups = dict.fromkeys([*((each,) for each in passages), passages])
    return [group for group in groups if 0 < len(group) < count]


def with_citations(
    statement: Statement, cited: Sequence[Cited], results: Mapping[tuple[int, ...], Result]
) -> Statement:
    """`results` are those against its `passage_groups`. Passages that bear a statement out only
    between them each support it."""
    if not (cited and statement.result):
        return statement
    whole = statement.result
    passages = _passages(cited)

    def supports(group: tuple[int, ...]) -> bool:
        return bool(group) and results.get(group, whole).verdict.label is Label.SUPPORTS

    alone = {each for each in passages if supports((each,))}
    supporting = alone or (set(passages) if supports(passages) else set())
    is_supported = whole.verdict.label is Label.SUPPORTS and whole.evidence
    other = whole.evidence[0].passage if is_supported else None
    citations = []
    for mark, passage in cited:
        if passage in supporting:
            citations.append(Citation(mark, passage, CitationStatus.SUPPORTS))
            continue
        status = (
            CitationStatus.NO_SUCH_PASSAGE if passage is None else CitationStatus.DOES_NOT_SUPPORT
        )
        citations.append(Citation(mark, passage, status, None if other == passage else other))
    return replace(statement, citations=tuple(citations))


def _passages(cited: Sequence[Cited]) -> tuple[int, ...]:
    return tuple(sorted({each.passage for each in cited if each.passage is not None}))


def _names(passage: Passage) -> set[str]:
    given = passage.id, passage.title, passage.source
    return {name_key(each) for name in given for each in (name, PurePosixPath(name).name)} - {""}


def _listed(numbers: str) -> Iterator[int]:
    for low, high in _RANGE.findall(numbers):
        yield from range(int(low), min(int(high or low), int(low) + _LONGEST_RANGE) + 1)

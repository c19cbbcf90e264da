"""What there is to check in a text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from fever_pipeline.answers.assertions import Assertions
from fever_pipeline.answers.language import is_foreign
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer, Claim, Statement
from fever_pipeline.statements.parts import Part, Role
from fever_pipeline.statements.split import YES_OR_NO, split
from fever_pipeline.text.claims import claim_problem

ANOTHER_LANGUAGE, TOO_LONG = "another language, which needs --preset multilingual", "too long"
_REASONS = {
    Role.HEADING: "heading",
    Role.LEAD_IN: "introduces what follows",
    Role.REFERENCE: "source",
}
_QUESTION_MARKS = ("?", "\uff1f", "\u061f")
_PRONOUN_FIRST = re.compile(r"(?i)(?:he|she|it|they|his|her|its|their)\b")
_EMPTY_IT = re.compile(
    r"(?i)it(?:'s| is| was| seems| appears| has been| can be| may be| takes| should be) "
    r"(?:\w+ ){0,3}(?:that|to|noting|whether)\b"
)


class Planned(NamedTuple):
    """A statement with no result yet, and the `claim` that it makes unless it is skipped."""

    statement: Statement
    claim: Claim | None = None


@dataclass(frozen=True)
class Plan:
    answer: Answer
    parts: tuple[Planned, ...]

    @property
    def claims(self) -> list[Claim]:
        return [each.claim for each in self.parts if each.claim]


def plan(answer: Answer, assertions: Assertions, reads_any_language: bool = False) -> Plan:
    text = answer.text
    if not text.strip():
        raise FeverError("The text is empty. Give it at least one statement.")
    parts = split(text, answer.question)
    planned, count = [], 0
    for part, reason in zip(parts, _reasons_to_skip(parts, assertions), strict=True):
        if reason == ANOTHER_LANGUAGE and reads_any_language:
            reason = _reason_in_any_language(part, is_alone=len(parts) == 1)
        place = part.start, part.end, text[part.start : part.end]
        if reason:
            is_unchecked = reason in (ANOTHER_LANGUAGE, TOO_LONG)
            planned.append(Planned(Statement(*place, skipped=reason, unchecked=is_unchecked)))
            continue
        count += 1
        statement = Statement(*place, unclear_subject=_has_no_subject(part))
        planned.append(Planned(statement, Claim(count, part.words, part.setting)))
    return Plan(answer, tuple(planned if count else _with_nothing_checked(text, parts, planned)))


def _reasons_to_skip(parts: Sequence[Part], assertions: Assertions) -> list[str | None]:
    reasons = list(map(_obstacle, parts))
    asked = [i for i, reason in enumerate(reasons) if reason is None]
    for i, asserts in zip(asked, assertions.are_made([parts[i] for i in asked]), strict=True):
        reasons[i] = None if asserts else _reason(parts[i])
    if all(reasons):
        # A heading over no statement, such as "**Paris**" above a farewell, may be the answer.
        idle = [i for i in asked if parts[i].role is Role.HEADING]
        alone = [parts[i]._replace(role=Role.SENTENCE) for i in idle]
        for i, asserts in zip(idle, assertions.are_made(alone), strict=True):
            reasons[i] = None if asserts else reasons[i]
    return reasons


def _reason_in_any_language(part: Part, is_alone: bool) -> str | None:
    """The model of assertions reads only English, so here the form of a part has to tell."""
    if claim_problem(part.words):
        return TOO_LONG
    if part.words.endswith(_QUESTION_MARKS):
        return "question"
    return None if is_alone or any(map(str.isdigit, part.words)) else _REASONS.get(part.role)


def _obstacle(part: Part) -> str | None:
    if not any(map(str.isalnum, part.words)):
        return _REASONS.get(part.role, part.role.value)
    if part.role is not Role.REFERENCE and is_foreign(part.words):
        return ANOTHER_LANGUAGE
    return TOO_LONG if claim_problem(part.words) else None


def _reason(part: Part) -> str:
    return _REASONS.get(part.role) or ("question" if part.words[-1] == "?" else "asserts nothing")


def _has_no_subject(part: Part) -> bool:
    words = part.words
    is_pronoun = _PRONOUN_FIRST.match(words) and not _EMPTY_IT.match(words)
    return not part.setting and bool(is_pronoun or YES_OR_NO.fullmatch(words))


def _with_nothing_checked(
    text: str, parts: Sequence[Part], planned: list[Planned]
) -> list[Planned]:
    """A text that is only code, reasoning or signs has not declined: it has not been checked."""
    if not parts:
        return [Planned(Statement(0, len(text), text, skipped="no words", unchecked=True))]
    has_reply = any(part.role in (Role.SENTENCE, Role.ITEM) for part in parts)
    return [
        Planned(replace(each.statement, unchecked=True))
        if part.role is Role.CODE or not has_reply
        else each
        for part, each in zip(parts, planned, strict=True)
    ]

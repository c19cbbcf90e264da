"""A claim's setting in words: for a model that reads it, and for searching."""

import re
from dataclasses import replace
from functools import lru_cache

from fever_pipeline.core.records import Claim
from fever_pipeline.text.normal_forms import shortened

_PRONOUN = re.compile(
    r"(?i)\b(?:he|she|it|they|him|her|them|his|its|their|this|these|those|both|such|former|"
    r"latter)\b|^(?:that|there|yes|no|however|otherwise)\b"
)
_NAME = re.compile(r"\b[A-Z\u00c0-\u00de][\w'-]*(?: (?:(?:of|de|da|van|von|the) )?[A-Z\d][\w'-]*)*")
_INNER_CAPITAL = re.compile(r" [\"'(]?[A-Z\u00c0-\u00de]")
_OPENING_WORD = re.compile(
    r"(?i)(?:the|an?|in|on|at|by|for|if|when|after|before|as|but|and|i|you|we|here|\w+ly)"
    r"(?: \d+)?$"
)
_FRAGMENT_WORDS = 4
_QUESTION_CHARACTERS, _PART_CHARACTERS = 240, 200
_HEADINGS = 3
_SUBJECT_NAMES, _SUBJECT_WORDS = 2, 4


def has_pronoun(sentence: str) -> bool:
    return bool(_PRONOUN.search(sentence))


def leans_back(sentence: str) -> bool:
    """Whether it may need what came before it: it has a pronoun, names nothing, or is a scrap."""
    is_fragment = len(sentence.split()) <= _FRAGMENT_WORDS
    return is_fragment or has_pronoun(sentence) or not _INNER_CAPITAL.search(sentence)


def setting_text(claim: Claim) -> str:
    """What a verifier that was trained on settings reads before the claim."""
    setting = claim.setting
    before = setting.before if leans_back(claim.text) else ""
    parts = [
        shortened(setting.question, _QUESTION_CHARACTERS),
        *(shortened(each, _PART_CHARACTERS) for each in (_path(claim), setting.lead_in, before)),
    ]
    return " ".join(part if part[-1] in ".?!:" else f"{part}." for part in parts if part)


@lru_cache(1024)
def in_setting(claim: Claim) -> str:
    """The claim after the words that say what it is about. Of the sentence before it, that is only
    the names: its facts are not the ones to look for."""
    setting, leans = claim.setting, leans_back(claim.text)
    topic = [_path(claim), setting.lead_in, _subject(setting.before) if leans else ""]
    parts = [shortened(part, _PART_CHARACTERS // 2).rstrip(":.") for part in topic if part]
    question = shortened(setting.question, _QUESTION_CHARACTERS) if leans else ""
    whole = f"{question} {': '.join([*dict.fromkeys(parts), claim.text])}".strip()
    # A long claim names enough by itself, and has to fit the encoders.
    return whole if len(claim.text) <= 2 * _PART_CHARACTERS else claim.text


def without_facts_before(claim: Claim) -> Claim:
    """With only the subject of the sentence before it."""
    return replace(claim, setting=replace(claim.setting, before=_subject(claim.setting.before)))


def _path(claim: Claim) -> str:
    return " > ".join(claim.setting.headings[-_HEADINGS:])


def _subject(before: str) -> str:
    names = [name for name in _NAME.findall(before) if not _OPENING_WORD.match(name)]
    names = [name for name in names if not _PRONOUN.fullmatch(name)]
    return ", ".join(names[:_SUBJECT_NAMES]) or " ".join(before.split()[:_SUBJECT_WORDS])

"""Filling in a statement's pronoun or missing subject from the text before it."""

import re

from fever_pipeline.text.names import OPENING, Name, heading_name, is_verb, other_names, subject_of

_PRONOUN = re.compile(
    rf"(?P<opening>(?:{OPENING})?)(?i:(?P<plain>he|she|it|they)(?P<short>'s|'re)?|"
    r"(?P<owner>his|her|its|their))(?![\w'-])"
)
_OWNERS = {"his": "he", "her": "she", "its": "it", "their": "they"}
_EMPTY_IT = re.compile(
    r"(?i)it(?:'s| is| was| seems| appears| has been| can be| may be| takes| should be) "
    r"(?:\w+ ){0,3}(?:that|to|noting|whether)\b"
)
_PASSIVE = re.compile(r"(?:Born|Known|Built|\w+ed) (?:in|on|at|by|as|for)\b")
_ACTIVE_WITH_PREPOSITION = ("Died", "Lived", "Worked", "Studied", "Served", "Starred", "Appeared")
_PRESENT = ("Has", "Is", "Offers", "Includes", "Contains", "Provides", "Supports", "Serves")


class Subjects:
    """Follows one text. A subject is filled in only from a sole candidate that agrees with it."""

    def __init__(self) -> None:
        self._headings: dict[int, Name | None] = {}
        self._candidates: list[Name] = []
        # What a list's items are about: the last heading's name, or the last paragraph's subject.
        self._topic: Name | None = None

    def heading(self, text: str, level: int) -> None:
        self._headings = {rank: name for rank, name in self._headings.items() if rank < level}
        self._headings[level] = heading_name(text)
        self._candidates = [name for name in self._headings.values() if name][-1:]
        self._topic = self._candidates[0] if self._candidates else None

    def filled(self, sentence: str, is_item: bool) -> tuple[str, bool]:
        """The sentence as it is to be checked, and whether its subject is unclear."""
        pronoun = _PRONOUN.match(sentence)
        if pronoun:
            if _EMPTY_IT.match(sentence, pronoun.end("opening")):
                return sentence, False
            return self._for_pronoun(sentence, pronoun)
        first = sentence.split()[0]
        if (
            is_item
            and (is_verb(first.lower()) or first in _PRESENT)
            and first != "Do"
            and ":" not in sentence[:40]
        ):
            return self._for_missing(sentence, first)
        subject = subject_of(sentence)
        self._topic = self._topic if is_item else subject or self._topic
        # An item's first word has a capital whatever it is.
        if not is_item or (subject and " " in subject.text):
            self._note(sentence, subject)
        return sentence, False

    def _for_pronoun(self, sentence: str, pronoun: re.Match[str]) -> tuple[str, bool]:
        kind = _OWNERS.get((pronoun["owner"] or "").lower()) or pronoun["plain"].lower()
        candidates = [*self._candidates, *other_names(pronoun["opening"], None)]
        agreeing = [name for name in candidates if kind in name.pronouns]
        if len(agreeing) != 1 or (kind == "it" and agreeing[0] != candidates[0]):
            return sentence, True
        # From here on, the name is known to be of this kind.
        name = Name(agreeing[0].text, frozenset([kind]))
        self._note(sentence, name)
        ending = (
            "'s"
            if pronoun["owner"]
            else " are"
            if pronoun["short"] == "'re"
            else pronoun["short"] or ""
        )
        return pronoun["opening"] + name.text + ending + sentence[pronoun.end() :], False

    def _for_missing(self, item: str, verb: str) -> tuple[str, bool]:
        if self._topic is None:
            return item, True
        is_passive = _PASSIVE.match(item) and verb not in _ACTIVE_WITH_PREPOSITION
        return (
            f"{self._topic.text} {'was ' if is_passive else ''}{item[0].lower()}{item[1:]}",
            False,
        )

    def _note(self, sentence: str, subject: Name | None) -> None:
        """People stay in mind past sentences about other things; things do not."""
        named = [*([subject] if subject else []), *other_names(sentence, subject)]
        has_person = any(name.pronouns <= {"he", "she"} for name in named[:1])
        people = [] if has_person else [n for n in self._candidates if n.pronouns <= {"he", "she"}]
        self._candidates = list({name.text: name for name in [*named, *people]}.values())

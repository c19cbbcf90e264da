"""A few look-alike subjects with their facts, and a source that states them."""

import random
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

from fever_pipeline.core.records import Sentence
from fever_pipeline.core.storage import RESOURCES
from fever_pipeline.training.invented import values

YES, NO = "Yes", "No"
_NOT_SO = (
    ", rather than {}",
    ", not {}",
    " (previously {})",
    ", and no longer {}",
    " instead of {}",
)
_PROVISIONS = {YES: ("provided", "included", "available"), NO: ("not provided", "excluded")}
_REPORTS = (
    '"{Said}," said {who}.',
    "{who} told the meeting that {said}.",
    '{who} added: "{Said}."',
    "According to {who}, {said}.",
)


@dataclass(frozen=True)
class Attribute:
    """A figure, or if it has no `values`, a feature."""

    labels: tuple[str, ...]
    wordings: tuple[str, ...]
    values: str = ""
    to_asker: str = ""
    question: str = ""

    def predicate(self, value: str, draw: random.Random) -> str:
        wording = draw.choice(self.wordings)
        if self.values:
            return wording.replace("{v}", value)
        if value.strip("[]") == NO:
            denial = draw.choice(("does not", "doesn't"))
            return f"{value.replace(NO, denial)} {wording}"
        verb, _, rest = wording.partition(" ")
        verb = {"have": "has", "carry": "carries", "qualify": "qualifies"}.get(verb) or (
            verb + ("es" if verb.endswith(("s", "x")) else "s")
        )
        return value.replace(YES, f"{verb} {rest}")


class Stated(NamedTuple):
    """Where a fact stands in the source, in which words, and which clause or person says it."""

    sentence: int
    words: str
    origin: str = ""


@cache
def _topics() -> list[dict[str, Any]]:
    return list(tomllib.loads((RESOURCES / "invented-topics.toml").read_text("utf-8"))["topic"])


def capitalised(text: str) -> str:
    """Also after the bracket that opens a marked part."""
    at = int(text.startswith("["))
    return text[:at] + text[at : at + 1].upper() + text[at + 1 :]


def listed(parts: list[str]) -> str:
    *first, last = parts
    return f"{', '.join(first)} and {last}" if first else last


class World:
    """The source leaves out the last of `names`, the last of `attributes`, and a fact or two."""

    def __init__(self, draw: random.Random) -> None:
        self.draw = draw
        self._topic = topic = draw.choice(_topics())
        self.kind: str = topic["kind"]
        self.names: list[str] = []
        count = draw.choice((2, 3, 3, 3, 4))
        while len(self.names) < count:
            if (name := values.value(topic.get("names", "@city"), draw)) not in self.names:
                self.names.append(name)
        known = [*map(_figure, topic["figures"]), *map(_feature, topic["features"])]
        self.attributes = draw.sample(known, draw.choice((2, 3, 3, 4)))
        self.facts = {
            (name, each): values.value(each.values or f"{YES}|{NO}", draw)
            for name in self.names
            for each in self.attributes
        }
        self.sentences: list[Sentence] = []
        self.stated: dict[tuple[str, Attribute], Stated] = {}
        self._title = draw.choice(("", topic["title"]))
        self._signs = draw.choice(((YES, NO), ("yes", "no"), ("true", "false")))
        self._column = draw.randrange(2)
        self._is_spelt_out = draw.random() < 0.3
        by_subject = (self._prose, self._section, self._row, self._record, self._changes)
        write = draw.choice((*by_subject, self._clauses, self._clauses, self._reported))
        if count > 2 and draw.random() < 0.25:
            for each in self.attributes[:-1]:
                self._side_by_side(each)
            return
        for name in self.names[:-1]:
            write(name, [each for each in self.attributes[:-1] if draw.random() < 0.8])

    def subject(self, name: str) -> str:
        return str(self._topic["subject"]).format(name)

    def mine(self, name: str) -> str:
        return str(self._topic["mine"]).format(name)

    def pronoun(self) -> str:
        is_person = self.kind in ("Name", "Contract")
        return self.draw.choice(("He", "She")) if is_person else "It"

    def _add(
        self, text: str, title: str, facts: dict[tuple[str, Attribute], str], origin: str = ""
    ) -> None:
        at = len(self.sentences)
        self.stated |= {key: Stated(at, words, origin) for key, words in facts.items()}
        self.sentences.append(Sentence("", at, text, title=title))

    def _said(self, name: str, attribute: Attribute) -> tuple[str, str]:
        value = self.facts[name, attribute]
        value = values.reworded(value, self.draw) if self._is_spelt_out else value
        predicate = attribute.predicate(value, self.draw)
        return predicate, value if attribute.values else predicate

    def _side_by_side(self, attribute: Attribute) -> None:
        """One sentence holds every subject's value, so that only their order tells whose it is."""
        draw, names = self.draw, self.names[:-1]
        subjects = [self.subject(name) for name in names]
        cells = [self._cell(name, attribute) for name in names]
        pairs, label = list(zip(subjects, cells, strict=True)), self._label(attribute)
        said = [self._said(name, attribute) for name in names]
        if not attribute.values or draw.random() < 0.25:
            cells = [words for _, words in said]
            clauses = (f"{s} {predicate}" for s, (predicate, _) in zip(subjects, said, strict=True))
            text = draw.choice((", whereas ", ", but ", "; ")).join(clauses)
        else:
            text = draw.choice(
                (
                    f"{label}: {listed([f'{cell} for {subject}' for subject, cell in pairs])}",
                    f"{label}: {listed([f'{cell} if it is {subject}' for subject, cell in pairs])}",
                    f"{label}: {listed([f'{subject} ({cell})' for subject, cell in pairs])}",
                    f"For {listed(subjects)}, the {label.lower()} is {listed(cells)} respectively",
                )
            )
        facts = {(name, attribute): cell for name, cell in zip(names, cells, strict=True)}
        self._add(f"{capitalised(text)}.", self._title, facts)

    def _changes(self, name: str, attributes: list[Attribute]) -> None:
        """Each figure stands beside one that does not hold, which is often a neighbour's."""
        for each in attributes:
            predicate, words = self._said(name, each)
            other = self.facts[self.draw.choice(self.names), each]
            text = f"{capitalised(self.subject(name))} {predicate}"
            if each.values and other != self.facts[name, each]:
                text += self.draw.choice(_NOT_SO).format(other)
            self._add(f"{text}.", self._title, {(name, each): words})

    def _clauses(self, name: str, attributes: list[Attribute]) -> None:
        """Only the heading says which subject a clause is about."""
        section = self.names.index(name) + 1
        heading = f"{section} {capitalised(self.subject(name).removeprefix('the '))}"
        title = " > ".join(filter(None, [self._title, heading]))
        for number, each in enumerate(attributes, 1):
            predicate, words = self._said(name, each)
            text = f"{self.pronoun()} {predicate}"
            if self._column:
                words = self.facts[name, each]
                words = words if each.values else self.draw.choice(_PROVISIONS[words])
                text = f"{self._label(each)} is {words}"
            clause = f"{section}.{number}"
            self._add(f"{clause} {text}.", title, {(name, each): words}, f"clause {clause}")

    def _reported(self, name: str, attributes: list[Attribute]) -> None:
        speaker = values.value("@person", self.draw)
        for each in attributes:
            predicate, words = self._said(name, each)
            said = f"{self.subject(name)} {predicate}"
            text = self.draw.choice(_REPORTS).format(who=speaker, said=said, Said=capitalised(said))
            self._add(text, self._title, {(name, each): words}, speaker)

    def _prose(self, name: str, attributes: list[Attribute]) -> None:
        opening = capitalised(self.subject(name))
        while attributes:
            count = self.draw.choice((1, 1, 2))
            said = {(name, each): self._said(name, each) for each in attributes[:count]}
            text = f"{opening} {' and '.join(predicate for predicate, _ in said.values())}."
            self._add(text, self._title, {key: words for key, (_, words) in said.items()})
            opening = self.draw.choice((capitalised(self.subject(name)), self.pronoun()))
            attributes = attributes[count:]

    def _section(self, name: str, attributes: list[Attribute]) -> None:
        title = " > ".join(filter(None, [self._title, capitalised(name)]))
        for each in attributes:
            predicate, words = self._said(name, each)
            if self._column:
                self._add(f"{self.pronoun()} {predicate}.", title, {(name, each): words})
            else:
                words = self._cell(name, each)
                self._add(f"{self._label(each)}: {words}", title, {(name, each): words})

    def _row(self, name: str, attributes: list[Attribute]) -> None:
        cells = [f"{self._label(each)}: {self._cell(name, each)}" for each in attributes]
        facts = {(name, each): self._cell(name, each) for each in attributes}
        self._add("; ".join([f"{self.kind}: {name}", *cells]), self._title, facts)

    def _record(self, name: str, attributes: list[Attribute]) -> None:
        joint = ("_", "")[self._column]
        cells = [
            f"{joint.join(self._label(each).title().split())}: {self._cell(name, each)}"
            for each in attributes
        ]
        keyed = [cell.lower() if joint else cell for cell in cells]
        facts = {(name, each): self._cell(name, each) for each in attributes}
        self._add("; ".join([f"name: {name}", *keyed]), self._title, facts)

    def _label(self, attribute: Attribute) -> str:
        return attribute.labels[-self._column]

    def _cell(self, name: str, attribute: Attribute) -> str:
        value = self.facts[name, attribute]
        return value if attribute.values else self._signs[value == NO]


def _figure(line: str) -> Attribute:
    labels, kind, wordings, to_asker, question = line.split(" / ")
    return Attribute(tuple(labels.split("|")), tuple(wordings.split("|")), kind, to_asker, question)


def _feature(line: str) -> Attribute:
    labels, wordings = line.split(" / ")
    return Attribute(tuple(labels.split("|")), tuple(wordings.split("|")))

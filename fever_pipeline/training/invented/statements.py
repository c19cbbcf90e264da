"""Statements about an invented world, in the settings that assistants give them.

Square brackets mark the wrong words while a statement is being put together.
"""

import random
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from fever_pipeline.core.records import Claim, Label, Setting, Span
from fever_pipeline.training.datasets import Case
from fever_pipeline.training.invented import values
from fever_pipeline.training.invented.bands import band_case
from fever_pipeline.training.invented.worlds import NO, YES, Attribute, World, capitalised, listed

INVENTED_SET = "invented"
_BANDS_EVERY = 12
_WORST_FIRST = (Label.REFUTES, Label.NOT_ENOUGH_INFO)
_SECTIONS = ("Overview", "Key facts", "Details", "At a glance", "Summary", "What you need to know")
_YESES = ("Yes.", "Yes.", "Yes, it does.", "Yes, that's right.", "Correct.", "It does.", "True")
_NOES = ("No.", "No.", "No, it doesn't.", "Unfortunately not.", "Nope.", "I'm afraid not.", "False")


class _Fact(NamedTuple):
    """`value` is as the statement gives it, in brackets unless the source bears it out."""

    name: str
    attribute: Attribute
    value: str
    label: Label
    is_misattributed: bool = False


_Worded = tuple[str, Setting, list[_Fact]]


def invented_cases(count: int, seed: int) -> Iterator[Case]:
    for number in range(count):
        if number % _BANDS_EVERY == 1:
            yield band_case(number, random.Random(f"band {seed} {number}"), INVENTED_SET)
            continue
        world = World(random.Random(f"invented {seed} {number}"))
        while not world.stated:
            world = World(world.draw)
        text, setting, facts = _Writer(world).statement()
        labels = {fact.label for fact in facts}
        label = next(each for each in (*_WORST_FIRST, Label.SUPPORTS) if each in labels)
        places = [
            world.stated[key]
            for fact in facts
            if fact.label is label and (key := (fact.name, fact.attribute)) in world.stated
        ]
        deciding = {place.sentence for place in places}
        plain, wrong = unbracketed(text)
        says = ""
        if label is Label.REFUTES:
            is_misattributed = facts[0].is_misattributed
            says = places[0].origin.removeprefix("clause ") if is_misattributed else places[0].words
        yield Case(
            Claim(number, plain, setting),
            (label,),
            tuple(world.sentences),
            tuple(i in deciding for i in range(len(world.sentences))),
            INVENTED_SET,
            wrong=wrong,
            source_says=says,
        )


def unbracketed(text: str) -> tuple[str, tuple[Span, ...]]:
    plain, spans = "", []
    for number, piece in enumerate(re.split(r"[\[\]]", text)):
        if number % 2:
            spans.append(Span(len(plain), len(plain) + len(piece)))
        plain += piece
    return plain, tuple(spans)


class _Writer:
    def __init__(self, world: World) -> None:
        self._world, self._draw = world, world.draw

    def statement(self) -> _Worded:
        label = self._draw.choices(list(Label), (0.46, 0.32, 0.22))[0]
        fact = self._fact(label)
        ways: list[Callable[[_Fact], _Worded]] = [self._sentence, self._under_heading]
        ways += [self._under_heading, self._after_sentence, self._row, self._several, self._item]
        ways += [self._yes_or_no, self._across]
        if fact.attribute.values:
            ways += [self._short_answer, self._to_asker, self._to_asker, self._which]
        else:
            ways += [self._yes_or_no, self._listed_feature]
        if values.number_of(self._world.facts[fact.name, fact.attribute]):
            ways += [self._bound]
        stated = self._world.stated.get((fact.name, fact.attribute))
        if stated and stated.origin and self._draw.random() < 0.4:
            return self._attributed(self._fact(Label.SUPPORTS))
        return self._draw.choice([*ways, *[self._sentence] * 3])(fact)

    def _fact(self, label: Label, key: tuple[str, Attribute] | None = None) -> _Fact:
        world, draw = self._world, self._draw
        is_stated = label is not Label.NOT_ENOUGH_INFO
        name, attribute = key or draw.choice(
            [each for each in world.facts if (each in world.stated) is is_stated]
        )
        true = value = world.facts[name, attribute]
        # A neighbour's value is the mistake that is hardest to see.
        others = [world.facts[other, attribute] for other in world.names[:-1]]
        if not is_stated:
            value = draw.choice(others)
        while label is Label.REFUTES and value == true:
            fresh = values.value(attribute.values or f"{YES}|{NO}", draw)
            value = draw.choice((*others, *others, fresh, *[values.near(true, draw)] * 2))
        value = values.reworded(value, draw) if draw.random() < 0.3 else value
        return _Fact(name, attribute, value if label is Label.SUPPORTS else f"[{value}]", label)

    def _with_true_ones(self, fact: _Fact, is_of_one_subject: bool) -> list[_Fact]:
        keys = [
            (name, attribute)
            for name, attribute in self._world.stated
            if (name == fact.name) is is_of_one_subject
            and (attribute == fact.attribute) is not is_of_one_subject
        ]
        facts = [fact, *(self._fact(Label.SUPPORTS, key) for key in keys)]
        return self._draw.sample(facts, len(facts))

    def _predicate(self, fact: _Fact) -> str:
        if fact.label is Label.NOT_ENOUGH_INFO and any(
            n == fact.name for n, _ in self._world.stated
        ):
            return f"[{fact.attribute.predicate(fact.value.strip('[]'), self._draw)}]"
        return fact.attribute.predicate(fact.value, self._draw)

    def _label(self, fact: _Fact) -> str:
        return self._draw.choice(fact.attribute.labels)

    def _subject(self, fact: _Fact) -> str:
        return self._world.subject(fact.name)

    def _any_question(self, fact: _Fact) -> str:
        """It may be about another subject, which the statement's own words then overrule."""
        one, other = (self._world.subject(name) for name in self._draw.sample(self._world.names, 2))
        asked = (f"Compare {one} and {other}.", f"Tell me about {one}.", "What are the options?")
        return self._draw.choice(("", "", *asked))

    def _sentence(self, fact: _Fact) -> _Worded:
        other = self._fact(self._draw.choice(list(Label)))
        before = f"{capitalised(self._subject(other))} {unbracketed(self._predicate(other))[0]}."
        setting = Setting(self._any_question(fact), before=self._draw.choice(("", before)))
        return f"{capitalised(self._subject(fact))} {self._predicate(fact)}.", setting, [fact]

    def _under_heading(self, fact: _Fact) -> _Worded:
        heading = capitalised(self._draw.choice((fact.name, self._subject(fact))))
        section = self._draw.choice(_SECTIONS)
        setting = self._draw.choice(
            (
                Setting(self._any_question(fact), (heading,)),
                Setting(self._any_question(fact), (heading, section)),
                Setting(self._any_question(fact), (section, heading)),
                Setting(self._any_question(fact), (), heading),
                Setting(f"Tell me about {self._subject(fact)}.", (section,)),
            )
        )
        labelled, predicate = f"{self._label(fact)}: {fact.value}", self._predicate(fact)
        ways = (labelled, labelled, capitalised(predicate), f"{self._world.pronoun()} {predicate}.")
        return self._draw.choice(ways), setting, [fact]

    def _after_sentence(self, fact: _Fact) -> _Worded:
        """The sentence before may be false, and that is no fault of this one."""
        other = self._draw.choice(self._world.attributes)
        said = other.predicate(values.value(other.values or YES, self._draw), self._draw)
        said = "is worth a look" if other == fact.attribute else said
        setting = Setting(
            self._any_question(fact), before=f"{capitalised(self._subject(fact))} {said}."
        )
        also = self._draw.choice(("", "", "also "))
        return f"{self._world.pronoun()} {also}{self._predicate(fact)}.", setting, [fact]

    def _row(self, fact: _Fact) -> _Worded:
        facts = self._with_true_ones(fact, is_of_one_subject=True)
        cells = "; ".join(f"{self._label(each)}: {each.value}" for each in facts)
        text = f"{self._world.kind}: {capitalised(fact.name)}; {cells}"
        return text, Setting(self._any_question(fact)), facts

    def _across(self, fact: _Fact) -> _Worded:
        facts = self._with_true_ones(fact, is_of_one_subject=False)
        if self._draw.random() < 0.35:
            clauses = [f"{self._subject(each)} {self._predicate(each)}" for each in facts]
            text = capitalised(self._draw.choice((", while ", ", and ", "; ")).join(clauses)) + "."
            return text, Setting(self._any_question(fact)), facts
        cells = "; ".join(f"{capitalised(each.name)}: {each.value}" for each in facts)
        text = f"{self._draw.choice(('', 'Feature: '))}{self._label(fact)}; {cells}"
        return text, Setting(self._any_question(fact)), facts

    def _several(self, fact: _Fact) -> _Worded:
        facts = self._with_true_ones(fact, is_of_one_subject=True)
        predicates = listed([self._predicate(each) for each in facts])
        return f"{capitalised(self._subject(fact))} {predicates}.", Setting(), facts

    def _attributed(self, fact: _Fact) -> _Worded:
        """A true fact, which may be given to the wrong clause or person."""
        stated = self._world.stated
        true = stated[fact.name, fact.attribute].origin
        origin = self._draw.choice((true, *[self._draw.choice(list(stated.values())).origin] * 2))
        if origin != true:
            origin, fact = f"[{origin}]", fact._replace(label=Label.REFUTES, is_misattributed=True)
        frame = self._draw.choice(
            ("{} says that {}.", "According to {}, {}.", "{} states that {}.")
        )
        said = f"{self._subject(fact)} {self._predicate(fact)}"
        return capitalised(frame.format(origin, said)), Setting(), [fact]

    def _item(self, fact: _Fact) -> _Worded:
        label = self._label(fact)
        setting = self._draw.choice(
            (
                Setting(self._any_question(fact), (label,)),
                Setting(lead_in=f"{label} by {self._world.kind.lower()}"),
            )
        )
        joint = self._draw.choice((": ", ": ", " \u2013 "))
        return f"{capitalised(fact.name)}{joint}{fact.value}", setting, [fact]

    def _short_answer(self, fact: _Fact) -> _Worded:
        question = fact.attribute.question.format(s=self._subject(fact))
        frame = self._draw.choice(("{}.", "{}", "{}.", "The answer is {}.", "Answer: {}"))
        return capitalised(frame.format(fact.value)), Setting(question), [fact]

    def _to_asker(self, fact: _Fact) -> _Worded:
        """Only the question says which subject is meant."""
        question = fact.attribute.question.format(s=self._subject(fact))
        if self._draw.random() < 0.5:
            question = f"{self._world.mine(fact.name)}. {fact.attribute.question.format(s='it')}"
        ways = (
            f"{fact.attribute.to_asker.replace('{v}', fact.value)}.",
            f"{self._world.pronoun()} {self._predicate(fact)}.",
        )
        return self._draw.choices(ways, (2, 1))[0], Setting(question), [fact]

    def _which(self, fact: _Fact) -> _Worded:
        predicate = unbracketed(fact.attribute.predicate(fact.value, self._draw))[0]
        name = capitalised(self._draw.choice((fact.name, self._subject(fact))))
        text = f"{name}." if fact.label is Label.SUPPORTS else f"[{name}]."
        return text, Setting(f"Which one {predicate}?"), [fact]

    def _yes_or_no(self, fact: _Fact) -> _Worded:
        attribute, subject, value = fact.attribute, self._subject(fact), fact.value.strip("[]")
        says_yes = value != NO
        question = f"Does {subject} {self._draw.choice(attribute.wordings)}?"
        if attribute.values:
            question = f"Is it true that {subject} {attribute.predicate(value, self._draw)}?"
            if fact.label is not Label.NOT_ENOUGH_INFO and self._draw.random() < 0.5:
                turned = Label.SUPPORTS if fact.label is Label.REFUTES else Label.REFUTES
                says_yes, fact = False, fact._replace(label=turned)
        text = self._draw.choice(_YESES if says_yes else _NOES)
        return text if fact.label is Label.SUPPORTS else f"[{text}]", Setting(question), [fact]

    def _listed_feature(self, fact: _Fact) -> _Worded:
        subject = self._subject(fact)
        has = (f"{capitalised(subject)} has", f"Available with {subject}", f"Pros of {subject}")
        lacks = (f"{capitalised(subject)} lacks", f"Not offered with {subject}")
        lead_in = self._draw.choice(lacks if NO in fact.value else has)
        text = self._label(fact)
        return (
            text if fact.label is Label.SUPPORTS else f"[{text}]",
            Setting(lead_in=lead_in),
            [fact],
        )

    def _bound(self, fact: _Fact) -> _Worded:
        true = self._world.facts[fact.name, fact.attribute]
        number = values.number_of(true) or 0
        step = 10 ** max(len(str(number)) - 1, 0)
        is_above = self._draw.random() < 0.5
        bound = (number // step + 1) * step if is_above else (number - 1) // step * step
        below, above = ("less than", "under"), ("more than", "over")
        word = self._draw.choice(below if is_above is (fact.label is not Label.REFUTES) else above)
        value = f"{word} {values.with_number(true, bound)}"
        return self._under_heading(
            fact._replace(value=value if fact.label is Label.SUPPORTS else f"[{value}]")
        )

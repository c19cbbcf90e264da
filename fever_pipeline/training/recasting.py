"""Puts plain claims into the settings and phrasings of answers. No new labelling is needed."""

import random
import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from fever_pipeline.core.records import Label, Setting, Span
from fever_pipeline.text.normal_forms import terms
from fever_pipeline.text.settings import has_pronoun
from fever_pipeline.training.datasets import Case

_CLAUSE = re.compile(
    r"(?P<subject>[A-Z][^,;:]{1,60}?) (?P<verb>is|are|was|were|has|have|had|can|may|must|will|"
    r"should|does|did) (?P<rest>.+?)\.?$"
)
_NOT_A_SUBJECT = re.compile(
    r"(?i)^(?:there|an?|no|all|only|every|each|some|more|less|fewer|over|under|in|on|at|by|as|if|"
    r"when|after|before|you|we|i)\b|\b(?:that|which|who|and|but)\b"
)
_OPENERS = (
    "Yes, |Good news: |Sure, |I'm happy to confirm that |Just so you know, |Note that |In short, |"
    "From what I can see, |It looks like |The documentation says |According to the source, |"
    "Unfortunately, |Sorry, but |Keep in mind that |As far as I can tell, |Also, |However, |"
    "It's worth noting that |The short answer is that |I checked, and |Bottom line: |Note: |"
    "The context doesn't say why, but |I couldn't find the exact details, but |Additionally, |"
    "The documents do not mention the cost; however, |I don't have the date, although |"
    "The passages don't cover that, but they do say that |I can't speak to the rest, but "
).split("|")
_CLOSERS = (
    ", as far as I can tell.|, according to the document.|, if that helps.|, so keep that in mind.|"
    ", but I couldn't find any more detail.|, though the text doesn't say why.| - hope that helps!|"
    ", so do check with the team if you are unsure.|, as described below:"
).split("|")
_HEADINGS = "Overview|Key points|Details|Summary|Answer|Background|Good to know|Findings".split("|")
_LEAD_INS = "Here is what I found|The main points are|Some facts|The text says".split("|")
_INTRODUCTIONS = ("Let's start with {}.", "{} comes up in the text.", "You asked about {}.")
_QUESTIONS = ("Tell me about {}.", "What do we know about {}?", "What should I know about {}?")
_TURNED = {Label.SUPPORTS: Label.REFUTES, Label.REFUTES: Label.SUPPORTS}
_MOST_JOINED_CHARACTERS = 400


def recast(cases: Sequence[Case], share: float, seed: int) -> list[Case]:
    """A `share` of these claims, which bring their own evidence, in another form."""
    result = []
    for case in cases:
        draw = random.Random(f"{seed} recast {case.claim.text}")
        is_chosen = draw.random() < share and not case.claim.setting
        result.append(_Recasting(case, draw.choice(cases), draw).case() if is_chosen else case)
    return result


class _Recasting:
    """`other` is an unrelated case, to borrow a false setting or a second claim from."""

    def __init__(self, case: Case, other: Case, draw: random.Random) -> None:
        self._case, self._other, self._draw = case, other, draw
        self._text = case.claim.text

    def case(self) -> Case:
        ways: list[Callable[[], Case]] = [self._framed, self._framed, self._beside_noise]
        ways += [self._as_yes_or_no, self._joined, self._after_a_mistake, self._after_a_mistake]
        if _clause(self._text):
            ways += [self._subject_moved] * 3 + [self._as_yes_or_no, self._about_another]
        return self._draw.choice(ways)()

    def _reworded(self, start: int, opening: str, setting: Setting, closing: str = "") -> Case:
        """The claim from `start` on, after `opening`. Its marks move with it."""
        text = opening + (
            self._text[start:].rstrip(".") + closing if closing else self._text[start:]
        )
        shift = len(opening) - start
        wrong = tuple(
            Span(s.start + shift, s.end + shift) for s in self._case.wrong if s.start >= start
        )
        claim = replace(self._case.claim, text=text, setting=setting)
        return replace(self._case, claim=claim, wrong=wrong)

    def _framed(self) -> Case:
        if self._draw.random() < 0.25:
            return self._reworded(0, "", Setting(), self._draw.choice(_CLOSERS))
        return self._reworded(1, self._draw.choice(_OPENERS) + _lowered(self._text)[0], Setting())

    def _beside_noise(self) -> Case:
        noise = self._other.claim.text
        settings = (
            Setting(before=noise),
            Setting(headings=(self._draw.choice(_HEADINGS),), before=noise),
            Setting("Summarise this.", lead_in=self._draw.choice(_LEAD_INS)),
            Setting(f"Is it true that {_lowered(noise).rstrip('.')}?"),
        )
        is_its_own = not has_pronoun(self._text)
        return self._reworded(0, "", self._draw.choice(settings)) if is_its_own else self._case

    def _after_a_mistake(self) -> Case:
        """The evidence refutes the sentence before, which is no fault of this one."""
        other = self._other
        is_fit = other.labels == (Label.REFUTES,) and any(other.deciding)
        if not is_fit or other.claim.setting or has_pronoun(self._text):
            return self._subject_moved() if _clause(self._text) else self._beside_noise()
        return self._with_its_evidence(
            self._reworded(0, "", Setting(before=other.claim.text)), False
        )

    def _subject_moved(self, subject: str = "") -> Case:
        clause = _clause(self._text)
        assert clause
        subject, verb = subject or clause["subject"], clause["verb"]
        about = _lowered(subject)
        setting = self._draw.choice(
            (
                Setting(headings=(subject,)),
                Setting(headings=(subject, self._draw.choice(_HEADINGS))),
                Setting(lead_in=subject),
                Setting(self._draw.choice(_QUESTIONS).format(about)),
                Setting(before=self._draw.choice(_INTRODUCTIONS).format(about)),
            )
        )
        if not (setting.before or setting.question) and self._draw.random() < 0.5:
            return self._reworded(clause.start("verb") + 1, verb[0].upper(), setting)
        said = " ".join(each.text for each in self._case.evidence if each.title in subject)
        person = re.search(r"\b(?:He|She)\b", said) if subject.istitle() else None
        is_plural = verb in ("are", "were", "have") or (subject.endswith("s") and "s" not in verb)
        pronoun = "They" if is_plural else person[0] if person else "It"
        return self._reworded(clause.end("subject"), pronoun, setting)

    def _about_another(self) -> Case:
        """What the evidence says of one subject settles nothing about a second."""
        ours, theirs = _clause(self._text), _clause(self._other.claim.text)
        said = {term for each in self._case.evidence for term in terms(each.titled_text)}
        if not (ours and theirs and ours["subject"].istitle() and theirs["subject"].istitle()):
            return self._subject_moved()
        if said & set(terms(theirs["subject"])) or not said >= set(terms(ours["subject"])):
            return self._subject_moved()
        case = self._reworded(ours.end("subject"), theirs["subject"], Setting())
        case = self._draw.choice((case, self._subject_moved(theirs["subject"])))
        deciding = (False,) * len(case.evidence)
        return replace(
            case, labels=(Label.NOT_ENOUGH_INFO,), deciding=deciding, wrong=(), source_says=""
        )

    def _as_yes_or_no(self) -> Case:
        case, clause = self._case, _clause(self._text)
        if len(case.labels) > 1 or re.search(r"\b(?:not|no|never)\b|n't", self._text):
            return self._framed()
        question = f"Is it true that {_lowered(self._text).rstrip('.')}?"
        replies = ["Yes.", "Yes", "That's right."], ["No.", "No", "No, that's not the case."]
        if clause and clause["verb"] not in ("has", "have", "had"):
            verb = clause["verb"]
            question = f"{verb.capitalize()} {_lowered(clause['subject'])} {clause['rest']}?"
            pronoun = "they" if verb in ("are", "were") else "it"
            replies[0].append(f"Yes, {pronoun} {verb}.")
            replies[1].append(f"No, {pronoun} {verb} not.")
        says_no = self._draw.random() < 0.5
        (label,) = case.labels
        label = _TURNED.get(label, label) if says_no else label
        text = self._draw.choice(replies[says_no])
        return replace(
            case,
            claim=replace(case.claim, text=text, setting=Setting(question)),
            labels=(label,),
            wrong=(),
            source_says="" if says_no else case.source_says,
        )

    def _joined(self) -> Case:
        """With a supported claim beside it, on that one's own evidence, the label stays."""
        case, other = self._case, self._other
        length = len(self._text) + len(other.claim.text)
        is_fit = (
            other.labels == (Label.SUPPORTS,) and any(other.deciding) and not other.claim.setting
        )
        if not is_fit or length > _MOST_JOINED_CHARACTERS:
            return self._framed()
        joint = self._draw.choice((", and ", "; ", ", while "))
        if case.labels != (Label.SUPPORTS,) and not case.wrong:
            self._case = replace(case, wrong=(Span(1, len(self._text) - 1),))
        if self._draw.random() < 0.5:
            case = self._reworded(0, "", Setting(), joint + _lowered(other.claim.text))
        else:
            opening = other.claim.text.rstrip(".") + joint + _lowered(self._text)[0]
            case = self._reworded(1, opening, Setting())
        return self._with_its_evidence(case, case.labels == other.labels)

    def _with_its_evidence(self, case: Case, decides: bool) -> Case:
        """With the sentences that decide the other case."""
        pairs = zip(self._other.evidence, self._other.deciding, strict=True)
        added = [replace(sentence, page="~") for sentence, is_own in pairs if is_own]
        deciding = (*case.deciding, *[decides] * len(added))
        return replace(case, evidence=(*case.evidence, *added), deciding=deciding)


def _clause(text: str) -> re.Match[str] | None:
    clause = _CLAUSE.match(text)
    if not clause or _NOT_A_SUBJECT.search(clause["subject"]) or has_pronoun(clause["subject"]):
        return None
    return clause


def _lowered(text: str) -> str:
    """For use inside a sentence. A name keeps its capital."""
    is_plain = re.match(r"(?:The|An?|In|There|You|It|All|Only|Each|Every) ", text)
    return text[0].lower() + text[1:] if is_plain else text

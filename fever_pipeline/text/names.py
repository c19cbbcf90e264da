"""The names in a sentence, and which pronouns can stand for them. Rules, not coreference."""

import re
from typing import NamedTuple

_WOMEN = frozenset(
    """
    ms mrs miss lady queen princess dame ada agatha alice amanda amelia amy angela ann anna anne
    barbara carol caroline catherine charlotte claire diana dorothy eleanor elena elizabeth ellen
    emily emma eva fatima florence frida grace hannah helen hillary isabel jane janet jennifer
    jessica joan julia karen kate katherine laura linda lisa louise lucy margaret maria marie
    marilyn martha mary maya michelle nancy olivia patricia priya rachel rebecca rosa rosalind
    ruth sandra sara sarah serena sofia sophie susan victoria virginia zoe
    """.split()
)
_MEN = frozenset(
    """
    mr sir lord king prince pope abraham adam ahmed alan albert alexander alfred andrew anthony
    arthur barack benjamin bill brian carl carlos charles christopher daniel david donald edward
    eric francis frank gabriel george gustave henry isaac jack james johann john jose joseph juan
    karl kevin leo leonardo louis ludwig mark martin matthew michael mohammed napoleon neil nelson
    nicholas nikola pablo patrick paul peter philip pierre richard roald robert samuel stephen
    steve thomas vincent vladimir walter william winston wolfgang
    """.split()
)
_THING_WORDS = frozenset(
    """
    tower bridge river lake mount mountain ocean sea island park street city county state states
    kingdom republic university college school museum company corporation inc ltd group bank hotel
    restaurant cafe bar grill house prize award war act system club church hospital station new
    north south east west
    """.split()
)
_SECTION_WORDS = frozenset(
    """
    key main early later life career work works legacy overview summary introduction background
    history facts details notes answer question conclusion death awards education features pros
    cons step steps passage part personal major other more about highlights biography research
    """.split()
)
_NOT_NAMES = frozenset(
    """
    a an the this that these those there here it he she they we you i his her its their our your
    my some many most all each every both one no if when while what who how but and or so then
    also passage passages step in on at by for to of as with from after before yes
    """.split()
)
_VERBS = frozenset(
    """
    is are was were has have had can could will would may might must should does do did became
    began bought brought built came chose drew fell flew fought found gave got grew held kept knew
    led left lost made met paid ran rose said sang saw sent sold spent spoke stood taught told
    took went won wrote born known
    """.split()
)
_ABSTRACT = re.compile(r"\w{3}(?:tions?|sions?|ments?|ness|ities|ity|ies|ing|ly)$")
_NAME = re.compile(
    r"(?:The )?[A-Z\u00c0-\u00de][\w'-]*\.?(?<![a-z]{3}\.)"
    r"(?: (?:(?:of|de|da|van|von|der|and|&) )?(?:[A-Z]\.|[A-Z\u00c0-\u00de][\w'-]*|\d+\b)){0,7}"
)
_COMMON_SUBJECT = re.compile(r"(?:The|This) (?:[a-z-]+ ){1,4}")
# A phrase before the subject, such as "In 1903," or "However,".
OPENING = r"(?:(?:In|On|At|By|After|Before|During|Since|Born|According|Despite)\b[^,]{0,60}|\w+), "


class Name(NamedTuple):
    """`pronouns` are those of he, she, it and they that can stand for it."""

    text: str
    pronouns: frozenset[str]


def has_verb(text: str) -> bool:
    words = re.findall(r"[\w']+", text)
    return any(is_verb(word) for word in words) or any(
        word.islower() and word.endswith("s") for word in words[1:-1]
    )


def is_verb(word: str) -> bool:
    return word in _VERBS or (word.islower() and len(word) > 4 and word.endswith("ed"))


def subject_of(sentence: str) -> Name | None:
    """The name or noun phrase that a sentence opens with, after any phrase such as 'In 1903,'."""
    opening = re.match(OPENING, sentence)
    rest = sentence[opening.end() if opening else 0 :]
    if phrase := _COMMON_SUBJECT.match(rest):
        words = phrase[0].split()
        verb = next(
            (
                i
                for i in range(2, len(words))
                if is_verb(words[i]) or _is_present(words[i], words[i - 1])
            ),
            0,
        )
        noun = words[verb - 1]
        pronoun = "they" if noun.endswith("s") and not noun.endswith(("ss", "us")) else "it"
        return Name(" ".join(words[:verb]), frozenset([pronoun])) if verb else None
    match = _NAME.match(rest)
    if (
        not match
        or match[0].lower() in _NOT_NAMES
        or match[0].split()[0].lower() in _NOT_NAMES - {"the"}
    ):
        return None
    following = re.match(r" ([a-z]+)", rest[match.end() :])
    is_followed_by_verb = following and (is_verb(following[1]) or following[1].endswith("s"))
    if " " not in match[0] and (not is_followed_by_verb or _ABSTRACT.search(match[0])):
        return None
    if following and following[1] in ("are", "were", "have", "do"):
        return Name(match[0], frozenset(["they"]))
    return None if match[0].endswith("'s") else _name(match[0])


def heading_name(heading: str) -> Name | None:
    """A heading that is one name, and not that of a section."""
    heading = heading.strip(" :")
    words = heading.lower().split()
    is_section = any(word in _SECTION_WORDS or _ABSTRACT.search(word) for word in words)
    return _name(heading) if _NAME.fullmatch(heading) and not is_section else None


def other_names(sentence: str, subject: Name | None) -> list[Name]:
    """Later names that a pronoun could mean instead: people, and the objects of verbs."""
    found = []
    for match in _NAME.finditer(sentence):
        name, before = _name(match[0]), sentence[: match.start()].split()[-1:]
        is_object = (
            bool(before) and is_verb(before[0]) and before[0] not in ("is", "was", "are", "were")
        )
        if before and name != subject and (is_object or len(name.pronouns & {"he", "she"}) == 1):
            found.append(name)
    return found


def _is_present(word: str, before: str) -> bool:
    return word.endswith("s") and not before.endswith("s") and len(word) > 4


def _name(text: str) -> Name:
    words = [word.rstrip(".") for word in text.lower().split()]
    pronouns = {"he", "she", "it"} if len(words) == 1 else {"he", "she"}
    if "and" in words:
        pronouns = {"they"}
    elif words[0] == "the" or _THING_WORDS.intersection(words) or re.search(r"'s |\d", text):
        pronouns = {"it"}
    elif words[0] in _WOMEN or words[0] in _MEN:
        pronouns = {"she" if words[0] in _WOMEN else "he"}
    return Name(text, frozenset(pronouns))

"""Which of a text's sentences state something, and the words that only frame a statement."""

import re

from fever_pipeline.text.claims import claim_problem
from fever_pipeline.text.names import has_verb
from fever_pipeline.text.sentences import ends_sentence

_SOURCE = (
    r"(?:the )?(?:(?:given|provided|above|available|structured|retrieved) )*"
    r"(?:passages?|context|documents?|sources?|text|data|information|article)"
    r"(?: \d+(?:(?:,|,? and|,? &) \d+)*)?(?: (?:given|provided|above))?"
)
_FRAME = re.compile(
    rf"(?i)^(?:(?:based on|according to|as (?:stated|mentioned|noted) in) {_SOURCE}, |"
    rf"{_SOURCE} (?:also )?(?:says|states|mentions|notes|explains|suggests|indicates) that )|"
    rf" ?\((?:see |from |source: )?{_SOURCE}\)| ?\[\d{{1,3}}(?:, ?\d{{1,3}})*\]"
)
_NO_ANSWER = re.compile(
    rf"(?i)^(?:\w+, )?(?:{_SOURCE} (?:do|does|did)(?: not|n't) (?:\w+ly )?(?:say|state|mention|"
    r"provide|specify|contain|give|include|offer|address|discuss|answer|explain)\b|"
    rf"none of {_SOURCE} |(?:i am |i'm |it is |we are )?(?:unable|not able|not possible) to "
    r"(?:answer|determine|say|provide)|i (?:cannot|can't|could not|couldn't|do not|don't) "
    r"(?:answer|find|know|determine|provide|have)|(?:there is )?no (?:\w+ )?"
    r"(?:information|mention) (?:is |was )?(?:provided|given|available|about|on|of|in)\b)"
)
_SMALL_TALK = re.compile(
    r"(?i)(?:sure|certainly|of course|absolutely|okay|ok|hello|hi|thanks|thank you|good luck|enjoy|"
    r"you're welcome|(?:that's an? |what an? )?(?:great|good|excellent|interesting) question)"
    r"(?: there| thing| for \w+(?: \w+)?| your \w+)?[.!,]*$|"
    r"(?:i )?hope (?:this|that|it)\b|(?:please )?(?:let me know|feel free)\b|"
    r"(?:\w+, )?i(?:'d| would|'m| am) (?:be )?(?:happy|glad)\b|"
    r"(?:i'm sorry|i apologi[sz]e)[^,]{0,40}$|if you have any (?:\w+ )?questions"
)
_ANNOUNCEMENT = re.compile(r"(?i)(?:\w+[,!] )?here(?:'s| is| are)\b\s*")
_POINTS_ON = re.compile(
    r"(?i)\b(?:following|follows?|below|steps|includes?|including|are|is):?$|\bfollow"
)
_QUESTION = re.compile(r"\?!?['\")\]]*$")
_CLAUSE = re.compile(
    r"; (?:however, |and )?|, (?:but|and|while|whereas|although) "
    r"(?=(?:the|it|its|he|his|she|her|they|their|there|[A-Z]\w+)\b)"
)
_LABEL_WORDS = 6


def unframed(sentence: str) -> str:
    """Without citations, or words such as "According to passage 2,"."""
    words = _FRAME.sub("", sentence).strip()
    return words[:1].upper() + words[1:] if words[:1] != sentence[:1] else words


def reason_to_skip(sentence: str) -> str | None:
    if _QUESTION.search(sentence):
        return "question"
    if _SMALL_TALK.match(sentence):
        return "small talk"
    if _NO_ANSWER.match(sentence):
        return "says that the sources are silent"
    is_lead = sentence.endswith(":") and (_POINTS_ON.search(sentence) or not has_verb(sentence))
    if is_lead or (
        _ANNOUNCEMENT.match(sentence)
        and (sentence.endswith(":") or len(sentence.split()) <= _LABEL_WORDS)
    ):
        return "introduces what follows"
    if len(sentence.split()) < 2:
        return "not a statement"
    return "too long" if claim_problem(sentence) else None


def lead_words(sentence: str) -> str:
    """What a sentence that ends in a colon says of the items after it."""
    return (
        _ANNOUNCEMENT.sub("", unframed(sentence), count=1).rstrip(":")
        if sentence.endswith(":")
        else ""
    )


def is_label(line: str) -> bool:
    """Whether a line that stands alone names what follows, as a heading does."""
    is_short = len(line.split()) <= _LABEL_WORDS and not ends_sentence(line)
    return is_short and not has_verb(line) and not re.search(r": \S|\d\d", line)


def clauses(sentence: str) -> list[str]:
    """The parts of a sentence that each have a subject and a verb; or else the whole."""
    parts = _CLAUSE.split(sentence)
    if not all(len(part.split()) >= 3 and has_verb(part) for part in parts):
        return [sentence]
    return parts

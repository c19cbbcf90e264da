"""Who a sentence says is speaking."""

import re
from collections.abc import Sequence

from fever_pipeline.text.normal_forms import name_key

_VERB = (
    r"(?:said|says|told|tells|added|adds|wrote|writes|stated|states|warned|warns|replied|argued|"
    r"argues|explained|explains|noted|notes|insisted|admitted|declared|claimed|commented|"
    r"remarked|asked|promised|announced)"
)
_WORD = r"(?:(?:[A-Z]\.){2,4}|[A-Z\u00c0-\u00de][\w'\u2019-]*)"
_TITLE = r"(?:Mr|Mrs|Ms|Dr|Prof)\.? |[A-Z]\. "
_NAME = rf"(?:{_TITLE})?{_WORD}(?: (?:(?:de|da|van|von|[A-Z]\.) )?{_WORD}){{0,4}}"
# Quoted words are blanked out with this, so that a name in them is not taken for the speaker's.
BLANK = "\0"
_SPEAKER = re.compile(
    rf"{BLANK}\W{{0,3}}{_VERB} (?:[a-z]+ ){{0,3}}?(?P<after>{_NAME})|"
    rf"(?P<before>{_NAME})(?:, [^,{BLANK}]{{1,80}},)? (?:(?:has|had|also|later|then) )?{_VERB}\b|"
    rf"[Aa]ccording to (?P<cited>{_NAME})|^(?P<label>{_NAME}): "
)
SPEECH = re.compile(rf"(?i)\b(?:{_VERB}|according to|quoted)\b")
_REFERS_BACK = re.compile(rf"(?i)\b(?:he|she) (?:\w+ )?{_VERB}\b")
_NO_NAME = frozenset("he she they it we i the a an one but and this that mr mrs ms dr prof".split())
_SENTENCES_BACK = 3


def speaker(sentence: str) -> tuple[int, int] | None:
    """Where the speaker's name stands in a sentence whose quotations are blanked out."""
    spans = (match.span(match.lastgroup or 0) for match in _SPEAKER.finditer(sentence))
    return next((span for span in spans if _name_words(sentence[slice(*span)])), None)


def speaker_of(sentences: Sequence[str], at: int) -> tuple[int, tuple[int, int]] | None:
    """The sentence that names who speaks in the one numbered `at`, and the name's place in it.
    "She said" and a sentence that is all quotation go on from the speaker before."""
    for number in range(at, max(at - _SENTENCES_BACK, 0) - 1, -1):
        sentence = sentences[number]
        if span := speaker(sentence):
            return number, span
        if any(map(str.isalnum, sentence)) and not _REFERS_BACK.search(sentence):
            break
    return None


def are_the_same(ours: str, theirs: str, their_sentence: str, source: str) -> bool:
    """Also if ours is whom the speaker speaks for, or stands beside the name as its title."""
    words, other = _name_words(ours), _name_words(theirs)
    if len(words) > 1 and len(other) > 1 and words[-1] == other[-1] and words[0] not in other:
        # "Ann Lee" is not "Tom Lee", but "Councillor Lee" may be.
        titles = re.findall(rf"\b(?:{words[0]}|{other[0]}) \w+ {words[-1]}\b", name_key(source))
        return bool(titles) or f"{words[0]} {words[-1]}" not in name_key(source)
    if words[-1] in other or other[-1] in words:
        return True
    if re.search(rf"(?i)(?<!told )\b{re.escape(words[-1])}\b", name_key(their_sentence)):
        return True
    one, two = (re.escape(each.split()[-1]) for each in (ours, theirs))
    joint = r"(?:'s)?(?:, (?:the|an?|who is) | \(| )(?:(?!and |or |told |said )\w+ ){0,4}"
    return bool(re.search(rf"(?i)\b{one}{joint}{two}\b|\b{two}{joint}{one}\b", source))


def _name_words(name: str) -> list[str]:
    return [word for word in name_key(name).split() if word not in _NO_NAME]

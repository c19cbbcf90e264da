"""Citation marks, and the words that only say where a statement is from."""

import re

_KIND = r"(?:doc(?:ument)?|source|src|passage|context|chunk|ref(?:erence)?|cite|excerpt|file)s?"
_NUMBERS = r"\d{1,3}(?:(?: ?[,;&\u2013-] ?|,? and )(?:[a-z]+ ?)?\d{1,3}){0,9}"
_FILE = r"[\w./-]{1,100}\.(?:md|txt|pdf|docx?|html?|pptx|xlsx|csv|json)\b"
_NAMED_MARK = (
    rf"\u3010[^\u3011]{{1,100}}\u3011|\[\^\w{{1,20}}\]|"
    rf"[\[(](?:(?:see|from|per|as (?:stated|mentioned|noted) in) )?{_KIND}"
    rf"(?:[ _#-]?{_NUMBERS}|: ?[^()\[\]]{{1,100}})[\])]|"
    rf"\[{_FILE}[^\[\]]{{0,30}}\]"
)
# A number in brackets is a figure where the sentence needs it: "lasts [10] years", "is [10]".
_NUMBERED_MARKS = (
    r"(?<!\bis)(?<!\bare)(?<!\bwas)(?<!\bwere)(?<!\bof)(?<!\bto)(?<!\bat)(?<![:= ])(?<!^)"
    rf"(?: ?\[{_NUMBERS}\],?){{0,9}} ?\[{_NUMBERS}\]"
    r"(?=[.,;:!?)]| *$| (?:and|or|but|while|which|so|as|because|although|whereas)\b)"
)
MARK = re.compile(rf"(?i) ?(?:{_NAMED_MARK})|{_NUMBERED_MARKS}")
_SOURCE = (
    r"(?:the )?(?:(?:given|provided|above|available|structured|retrieved) )*"
    rf"(?:{_KIND}|text|data|information|article)(?: {_NUMBERS})?(?: (?:given|provided|above))?"
)
ATTRIBUTION = re.compile(
    rf"(?i)^(?:(?:based on|according to|as (?:stated|mentioned|noted) in) {_SOURCE}, |"
    rf"{_SOURCE} (?:also )?(?:says?|states?|mentions?|notes?|explains?|indicates?) that )(?=\S)"
)
SOURCES_LABEL = re.compile(r"(?i)(?:sources?|references?|citations?)(?: used| cited)?(?::|$)")


def without_citations(sentence: str) -> str:
    words, attributions = ATTRIBUTION.subn("", MARK.sub("", sentence).strip())
    return words[:1].upper() + words[1:] if attributions else words

"""The one sentence splitter: for documents, live wikis and checked texts."""

import re
from collections.abc import Iterator

from sentencex import get_sentence_boundaries

from fever_pipeline.text.normal_forms import tidy

_CLOSERS = "\"')\\]\u201d\u2019"
# Of Chinese, Japanese, Hindi, Arabic and Urdu. They end a sentence with or without a space.
_FULL_STOPS = "\u3002\uff01\uff1f\u0964\u061f\u06d4"
_CITATION = r"\[\^?(?:\d{1,3}(?:[,\u2013-] ?\d{1,3}){0,5}|[a-z]|citation needed)\]"
CITATION_MARK = re.compile(_CITATION)
_ENDING = re.compile(rf"([.!?])(?:[{_CLOSERS}]|{_CITATION}){{1,8}}(?=\s|$)")
# sentencex would pair a stray one with another far away, and join all between.
_MASKED = str.maketrans(
    dict.fromkeys("\"'`()[]{}<>\u201c\u201d\u2018\u2019\u00ab\u00bb\n\r\f\t", " ")
)
_OTHER_ENDING = re.compile(rf"[{_FULL_STOPS}]+[{_CLOSERS}\u300d\u300f\uff09]*")
_TERMINAL = re.compile(rf"[.!?{_FULL_STOPS}](?:[{_CLOSERS}]|{_CITATION}){{0,8}}\s*$")
_ABBREVIATION = re.compile(
    r"(?i)(?<![\w.])(?:approx|appr|ca|nos?|figs?|secs?|arts?|para|vols?|pp?|ch|incl|excl|max|min|"
    r"est|dept|etc|inc|ltd|co|corp|vs?|cf|resp|viz|al|eq|rev|ver|ext|tel|hrs?|mins?|oz|lbs?|ft|sq|"
    r"avg|(?:[a-z]\.)+[a-z])\.\W{0,2}$"
)
_NEVER_LAST = re.compile(
    r"(?i)(?<![\w.])(?:approx|e\.g|i\.e|vs|cf|viz|incl|excl|dr|mr|mrs|ms|prof)\.$|^\s*(?:table|figure)\s[\d.-]+\.$"
)
_NEXT_CHARACTER = re.compile(r"\W{0,12}(\w)")
_SMALL_LAST_WORD = re.compile(
    r"(?:,|\b(?:a|an|the|of|in|on|at|to|by|for|from|with|and|or|not|that|is|are|was|were|as|than))\s*$"
)
_ENTRY = re.compile(r"\s*[^\s:.][^:.]{0,50}: \S")
# A shorter line was ended by its writer, unless its words run on.
_WRAPPED_LINE = 50
_WINDOW = 20_000


def split_sentences(text: str) -> list[str]:
    """The sentences of one paragraph, tidied."""
    return [tidy(text[start:end]) for start, end in sentence_spans(text)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where each sentence of one paragraph starts and ends. Line breaks count as spaces."""
    start = 0
    for end in sorted({*_cuts(text), *(m.end() for m in _OTHER_ENDING.finditer(text)), len(text)}):
        piece = text[start:end]
        if tidy(piece):
            yield end - len(piece.lstrip()), start + len(piece.rstrip())
        start = end


def ends_sentence(text: str) -> bool:
    return bool(_TERMINAL.search(text[-60:]))


def closed(text: str) -> str:
    """Rows and items get a full stop, so that they do not run into the next."""
    return text if text.rstrip("\"')").endswith((*".!?", *_FULL_STOPS)) else f"{text}."


def runs_on(line: str, following: str) -> bool:
    """Whether the words themselves show that a sentence goes on from one line to the next."""
    if ends_sentence(line) and not _NEVER_LAST.search(line[-12:]):
        return False
    return following.lstrip()[:1].islower() or bool(_SMALL_LAST_WORD.search(line[-12:]))


def is_wrapped(line: str, following: str) -> bool:
    """Whether a line break is only wrapping, rather than the end of a statement or an entry."""
    if _ENTRY.match(following) and (_ENTRY.match(line) or not runs_on(line, following)):
        return False
    is_stub = len(following.split()) < 3 and ends_sentence(following)
    return len(line) >= _WRAPPED_LINE or is_stub or runs_on(line, following)


def _cuts(text: str) -> Iterator[int]:
    """Offsets just past each sentence but the last. Windows keep the time linear."""
    offset = 0
    while offset < len(text):
        window = text[offset : offset + _WINDOW]
        masked = _ENDING.sub(lambda m: " " * (len(m[0]) - 1) + m[1], window).translate(_MASKED)
        ends = [
            offset + each["start_index"] + len(each["text"].rstrip())
            for each in get_sentence_boundaries("en", masked.encode(errors="replace").decode())[:-1]
        ]
        yield from (end for end in ends if _is_cut(text, end))
        if offset + _WINDOW >= len(text):
            return
        offset = ends[-1] if ends and ends[-1] > offset + _WINDOW // 2 else offset + _WINDOW


def _is_cut(text: str, end: int) -> bool:
    before = text[max(0, end - 24) : end]
    following = _NEXT_CHARACTER.match(text, end)
    if not text[end : end + 1].isspace() or _NEVER_LAST.search(before):
        return False
    if following is None or following[1].isupper():
        return True
    is_inside = following[1].islower() and not before.endswith(".")
    return not (is_inside or _ABBREVIATION.search(before))

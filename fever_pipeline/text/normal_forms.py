"""Normal forms of text: for claims, for search terms, and for names."""

import re
import unicodedata

from tantivy import Filter, TextAnalyzerBuilder, Tokenizer

# Indexes hold the output of these analysers: a change to them needs a new format.
_STOP_WORDS = (
    "a an and are as at be been but by did do does for from had has have he her his in into is it "
    "its no not of on or s she that the their there they this to was were which who with "
    "lrb rrb lsb rsb lcb rcb"
)
_PLAIN_CHARACTERS = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"", "\u200b\ufeff\u00ad")
_KEY_JOINT = re.compile(r"_+|(?<=[a-z])(?=[A-Z][a-z])")


def _words() -> TextAnalyzerBuilder:
    folded = TextAnalyzerBuilder(Tokenizer.simple()).filter(Filter.ascii_fold())
    return folded.filter(Filter.lowercase()).filter(Filter.remove_long(60))


TERM_ANALYZER = (
    _words()
    .filter(Filter.custom_stopword(_STOP_WORDS.split()))
    .filter(Filter.stemmer("english"))
    .build()
)
_NAME_ANALYZER = _words().build()
_STEM_ANALYZER = _words().filter(Filter.stemmer("english")).build()


def nfc(text: str) -> str:
    return unicodedata.normalize("NFC", text)


def tidy(text: str) -> str:
    """One spelling for text that word processors and keyboards write in several ways."""
    return " ".join(nfc(text).translate(_PLAIN_CHARACTERS).split())


def whole_characters(text: str) -> str:
    """With a question mark for any half of a character, so that it can be written as UTF-8."""
    return text.encode(errors="replace").decode()


def shortened(text: str, limit: int) -> str:
    """A long text keeps its start, which has the subject, and its end, which leads on."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2].rpartition(' ')[0]} ... {text[-limit // 2 :].partition(' ')[2]}"


def keys_apart(text: str) -> str:
    """With `opening_hours` and `OutdoorSeating` as two words each."""
    return _KEY_JOINT.sub(" ", text)


def terms(text: str) -> list[str]:
    """Stems of the content words."""
    return TERM_ANALYZER.analyze(text)


def stems(text: str) -> list[str]:
    """Stems of every word."""
    return _STEM_ANALYZER.analyze(text)


def name_key(name: str) -> str:
    """A name without its case, accents or punctuation."""
    return " ".join(_NAME_ANALYZER.analyze(name))

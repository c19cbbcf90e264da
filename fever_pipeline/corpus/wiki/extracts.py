"""TextExtracts' plain text as whole sentences."""

import re

from fever_pipeline.text.sentences import split_sentences

# A formula comes as indented lines of one symbol each, and then its TeX.
_FORMULA = re.compile(
    r"\n(?:[ \t]+[^\n]*\n|\n(?=[ \t])){0,2000}?"
    r"[ \t]*\{\\(?:display|text|script)style (.*)\}\n(?:[ \t]+\n)*"
)
_INDENTED = re.compile(r"^[ \t]{2}.*\n", re.M)
_READABLE_TEX = re.compile(r"[\w\s=+\-*/^().,<>]{1,60}")
_ELLIPSES = ("...", "\u2026")


def extract_sentences(extract: str, may_be_cut: bool) -> list[str]:
    """One that `may_be_cut` was asked for by length, and then ends in a stump and an ellipsis."""
    text = _INDENTED.sub("", _FORMULA.sub(_formula, extract + "\n"))
    is_cut = may_be_cut and extract.rstrip().endswith(_ELLIPSES)
    paragraphs = [line for line in text.splitlines() if line.strip()]
    sentences = [split_sentences(line) if not line.startswith("==") else [] for line in paragraphs]
    if is_cut and sentences:
        del sentences[-1][-1:]
    return [sentence for paragraph in sentences for sentence in paragraph]


def _formula(match: re.Match[str]) -> str:
    tex = re.sub(r"([\^_])\{(\w+)\}", r"\1\2", match[1]).strip()
    return tex if _READABLE_TEX.fullmatch(tex) else "[formula]"

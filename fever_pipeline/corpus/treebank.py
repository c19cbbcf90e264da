"""Undo the Penn Treebank tokenisation of FEVER's dump, for models and for people."""

import re

_TOKENS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "-COLON-": ":",
    " -- ": " \u2013 ",
}
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"`` ?| ?''", '"'),
        (r"` ([^`']*) '(?!\w)", r"'\1'"),
        (r"` ", "'"),
        (r" ([,.;:!?%](?!\w)|[)\]}]|'(?:s|re|ve|d|ll|m)?(?!\w)|n't\b)", r"\1"),
        (r"([(\[{]|[$#£€](?= \d)) ", r"\1"),
        # Pronunciations were cut from the dump, and left their punctuation behind.
        (r" ?\[[ ,;]*\]", ""),
        (r"\([ ,;]+", "("),
        (r" ?\(\)", ""),
    ]
]


def restore(sentence: str) -> str:
    for token, plain in _TOKENS.items():
        sentence = sentence.replace(token, plain)
    for pattern, replacement in _REWRITES:
        sentence = pattern.sub(replacement, sentence)
    return sentence.strip()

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
# A sentence without the first of each three cannot match, and is spared the search.
_REWRITES = [
    (sign, re.compile(pattern), replacement)
    for sign, pattern, replacement in [
        ("``", r"`` ?", '"'),
        ("''", r" ?''", '"'),
        ("` ", r"` ([^`']*) '(?!\w)", r"'\1'"),
        ("` ", r"` ", "'"),
        (" ", r" (?=[,.;:!?%](?!\w)|[)\]}]|'(?:s|re|ve|d|ll|m)?(?!\w)|n't\b)", ""),
        (" ", r" (?:(?<=[(\[{] )|(?<=[$#£€] )(?=\d))", ""),
        # Pronunciations were cut from the dump, and left their punctuation behind.
        ("[", r" ?\[[ ,;]*\]", ""),
        ("(", r"\([ ,;]+", "("),
        ("()", r" ?\(\)", ""),
    ]
]


def restore(sentence: str) -> str:
    for token, plain in _TOKENS.items():
        sentence = sentence.replace(token, plain)
    for sign, pattern, replacement in _REWRITES:
        if sign in sentence:
            sentence = pattern.sub(replacement, sentence)
    return sentence.strip()

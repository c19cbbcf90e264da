"""What makes a text a claim that can be checked."""

import re

from fever_pipeline.text.normal_forms import tidy

MAX_CLAIM_CHARACTERS = 1000
# Symbols and other scripts cost a token a character. This errs high, and needs no model.
_TOKEN_ESTIMATE = re.compile(r"[A-Za-z]{1,3}|\S")
_MAX_ESTIMATED_TOKENS = 440
_SURROGATE = re.compile("[\ud800-\udfff]")


def has_half_a_character(text: str) -> bool:
    """Bytes that were not UTF-8, and broken JSON escapes, leave such halves."""
    return bool(_SURROGATE.search(text))


def estimated_tokens(text: str) -> int:
    return len(_TOKEN_ESTIMATE.findall(text))


def claim_problem(text: str) -> str | None:
    """Why this text cannot be checked, with the fix, if it cannot."""
    if len(text) > MAX_CLAIM_CHARACTERS:
        return (
            f"the claim has {len(text)} characters, and the limit is {MAX_CLAIM_CHARACTERS}. "
            "Split it into single statements, or use `fever check --text`."
        )
    if len(text) > _MAX_ESTIMATED_TOKENS and estimated_tokens(text) > _MAX_ESTIMATED_TOKENS:
        return "the claim has too many symbols and digits for the models to read whole. Shorten it."
    if has_half_a_character(text):
        return "the claim holds bytes that are not text. Save or type it as UTF-8."
    if not tidy(text):
        return "the claim is empty. Write one, or remove it."
    return None

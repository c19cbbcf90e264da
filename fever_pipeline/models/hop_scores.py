"""How the ranker scores a sentence that was reached through another, its anchor."""

from fever_pipeline.core.records import Sentence

ANCHOR_CHARACTERS = 240
_MAX_QUERY_CHARACTERS = 440
_BELOW_ANCHOR = 0.01


def hop_query(claim: str, anchor: Sentence) -> str:
    """The claim with the sentence that led away from it, as far as that fits."""
    room = min(ANCHOR_CHARACTERS, max(0, _MAX_QUERY_CHARACTERS - len(claim)))
    return f"{claim} | {anchor.text[:room]}" if room else claim


def hop_score(score: float, anchor_score: float) -> float:
    """A sentence reached through another ranks below it."""
    return round(min(score, anchor_score - _BELOW_ANCHOR), 4)

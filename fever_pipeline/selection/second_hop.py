"""Sentences one step away: on the pages that the best sentences link to or mention."""

from collections.abc import Sequence
from typing import NamedTuple

from fever_pipeline.corpus.pages import Corpus, Page
from fever_pipeline.records import Sentence
from fever_pipeline.retrieval.mentions import spans
from fever_pipeline.selection.shortlist import bm25_shares
from fever_pipeline.text import terms

_MAX_NAMES = 50
_BELOW_ANCHOR = 0.01
_ANCHOR_CHARACTERS = 240
_MAX_QUERY_CHARACTERS = 440
_FIRST_ANCHOR_BONUS = 0.5
_LEAD_BONUS = 0.6
_WHOLE_NAME_BONUS = 0.5


class Hop(NamedTuple):
    anchor: Sentence
    sentence: Sentence


def hop_query(claim: str, anchor: Sentence) -> str:
    """The claim with the sentence that led away from it, as far as that fits."""
    room = min(_ANCHOR_CHARACTERS, max(0, _MAX_QUERY_CHARACTERS - len(claim)))
    return f"{claim} | {anchor.text[:room]}" if room else claim


def hop_score(score: float, anchor_score: float) -> float:
    """A sentence reached through another ranks below it."""
    return round(min(score, anchor_score - _BELOW_ANCHOR), 4)


def hops(
    claim: str, anchors: Sequence[Sentence], pages: Sequence[Page], corpus: Corpus, size: int
) -> list[Hop]:
    """The likeliest sentences, one a page, for what the best anchor leaves open in the claim."""
    if not anchors:
        return []
    links = {(page.id, line.number): line.links for page in pages for line in page.lines}
    names: dict[str, tuple[Sentence, float]] = {}
    for anchor in anchors:
        bonus = _FIRST_ANCHOR_BONUS * (anchor is anchors[0])
        for link in links.get((anchor.page, anchor.line), ()):
            names.setdefault(link, (anchor, bonus + _WHOLE_NAME_BONUS))
        for span in spans(anchor.text[: 4 * _ANCHOR_CHARACTERS], names_only=True):
            names.setdefault(span.text, (anchor, bonus + _WHOLE_NAME_BONUS * span.proper))
    likeliest = sorted(names, key=lambda name: (-names[name][1], name.count(" ") > 3))
    found = corpus.named(likeliest[:_MAX_NAMES], f"{claim} {anchors[0].text}")

    candidates, priors = [], []
    for name, named_pages in found.items():
        anchor, bonus = names[name]
        for page in named_pages:
            if page.id not in (anchor.page, anchors[0].page):
                candidates += [Hop(anchor, page.sentence(line)) for line in page.lines]
                priors += [bonus + _LEAD_BONUS * (line.number == 0) for line in page.lines]
    subject = set(terms(anchors[0].title))
    open_terms = [term for term in terms(claim) if term not in subject]
    matches = bm25_shares(open_terms, [hop.sentence.titled_text for hop in candidates])
    best_of_page: dict[str, Hop] = {}
    for i in sorted(range(len(candidates)), key=lambda i: -(matches[i] + priors[i])):
        best_of_page.setdefault(candidates[i].sentence.page, candidates[i])
    return list(best_of_page.values())[:size]

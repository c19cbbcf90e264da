"""Sentences one step away: on the pages that the best sentences link to or mention."""

from collections.abc import Sequence
from typing import NamedTuple

from fever_pipeline.core.records import Sentence
from fever_pipeline.corpus.pages import Page, PageSource
from fever_pipeline.corpus.shortlist import Bm25Shares
from fever_pipeline.models.hop_scores import ANCHOR_CHARACTERS
from fever_pipeline.text.mentions import name_spans, spans
from fever_pipeline.text.normal_forms import terms

_MAX_NAMES = 150
_COMMON_NAME_WORDS = 3
# Added to two BM25 scores, each scaled to at most 1.
_FIRST_ANCHOR_BONUS = 0.7
_LEAD_BONUS = 0.9
_PROPER_NAME_BONUS = 0.9
_LONG_NAME_BONUS = 0.5


class Hop(NamedTuple):
    anchor: Sentence
    sentence: Sentence


def hops(
    claim: str, anchors: Sequence[Sentence], pages: Sequence[Page], corpus: PageSource, size: int
) -> list[Hop]:
    """The likeliest sentences for what the best anchor leaves open in the claim."""
    if not anchors:
        return []
    names = _names(anchors, pages)
    likeliest = sorted(names, key=lambda name: (-names[name][1], name.count(" ") > 3))
    found = corpus.named(likeliest[:_MAX_NAMES], f"{claim} {anchors[0].text}")

    priors: dict[Hop, float] = {}
    reached = {anchors[0].page}
    for name, named_pages in found.items():
        anchor, bonus = names[name]
        for page in named_pages:
            if page.id != anchor.page and page.id not in reached:
                reached.add(page.id)
                bonus_of_page = bonus + _LONG_NAME_BONUS * (" " in name)
                for line in page.lines:
                    hop = Hop(anchor, page.sentence(line))
                    priors[hop] = bonus_of_page + _LEAD_BONUS * (line.number == 0)
    claimed = terms(claim)
    shares = Bm25Shares([hop.sentence.titled_text for hop in priors], set(claimed))
    for settled in (set(terms(anchors[0].title)), set(terms(anchors[0].titled_text))):
        open_terms = [term for term in claimed if term not in settled]
        for hop, match in zip(priors, shares(open_terms), strict=True):
            priors[hop] += match
    return sorted(priors, key=priors.__getitem__, reverse=True)[:size]


def _names(anchors: Sequence[Sentence], pages: Sequence[Page]) -> dict[str, tuple[Sentence, float]]:
    """What the anchors link to or mention, each with its anchor and how likely it is a title."""
    links = {(page.id, line.number): line.links for page in pages for line in page.lines}
    names: dict[str, tuple[Sentence, float]] = {}
    for anchor in anchors:
        text = anchor.text[: 4 * ANCHOR_CHARACTERS]
        mentions = [(link, 1.0) for link in links.get((anchor.page, anchor.line), ())]
        mentions += [(span.text, span.proper) for span in name_spans(text)]
        if anchor is anchors[0]:
            mentions += [
                (span.text, span.proper)
                for span in spans(text, max_words=_COMMON_NAME_WORDS)
                if not span.has_stray_edge
            ]
        for name, proper in mentions:
            bonus = _FIRST_ANCHOR_BONUS * (anchor is anchors[0]) + _PROPER_NAME_BONUS * proper
            names.setdefault(name, (anchor, bonus))
    return names

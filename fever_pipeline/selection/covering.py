"""In documents, the ranker's best sentences are joined by others that cover what they leave open.

Left to itself the ranker fills the places with sentences that only name the claim's subject: title
pages, captions, and copies of one line.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Sentence
from fever_pipeline.corpus.pages import Page
from fever_pipeline.selection.columns import without_other_rows
from fever_pipeline.selection.neighbours import neighbours
from fever_pipeline.selection.ranking import without_lead_ins
from fever_pipeline.text.normal_forms import terms
from fever_pipeline.text.relevance import Relevance

_RANKED_FIRST = 2
_CAPTION_WORDS = 14
_CAPTION = re.compile(r"(?:Fig(?:ure|\.)|Table|Map|Photo|Chart) [A-Z]?[\d.-]*\d ?[:.\u2013-]")
# The ranker's scores are in margins of its loss. So much of one counts as the best match of words.
_RANKER_SHARE = 0.12
# The words that name a document have chosen it, and the rest are looked for there first.
_DOCUMENT_SHARE = 0.3
_ALIKE = 0.6
_STEP = 0.01


def covering(claim: Claim, ranked: Sequence[Sentence], pages: Sequence[Page]) -> list[Sentence]:
    """`ranked` are the ranker's sentences, best first, out of all those of `pages`."""
    sentences = [page.sentence(line) for page in pages for line in page.lines]
    scores = {(each.page, each.line): each.score for each in ranked}
    least = min(scores.values())
    liking = [
        _RANKER_SHARE * (scores.get((s.page, s.line), least) - least)
        + _DOCUMENT_SHARE * (s.source == ranked[0].source)
        for s in sentences
    ]
    first = list(_distinct(claim, ranked))[:_RANKED_FIRST]
    places = {(each.page, each.line) for each in first}
    read = [i for i, each in enumerate(sentences) if (each.page, each.line) in places]
    found = Relevance(sentences).best(claim, 2 * MAX_EVIDENCE, liking, read)
    more = [sentences[i] for i in found if i not in read]
    lead = [*first[:1], *neighbours(first[:1], pages), *first[1:], *more[:1]]
    order = [*lead, *_counterparts(claim, lead, sentences), *more[1:], *ranked]
    kept = without_other_rows(claim.text, list(_distinct(claim, order)))
    chosen = without_lead_ins(kept, MAX_EVIDENCE)
    return list(_with_falling_scores(chosen, scores))


def _distinct(claim: Claim, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
    """A copy counts only under a title that has other words of the claim. A short caption
    only names what is shown."""
    claimed, seen = set(terms(claim.text)), set()
    for each in sentences:
        key = each.text, frozenset(claimed.intersection(terms(each.title)))
        is_caption = _CAPTION.match(each.text) and len(each.text.split()) <= _CAPTION_WORDS
        if key not in seen and not is_caption:
            seen.add(key)
            yield each


def _counterparts(
    claim: Claim, chosen: Sequence[Sentence], sentences: Sequence[Sentence]
) -> list[Sentence]:
    """For a claim about two things: what says the same as a chosen sentence, but under a title that
    names the other one."""
    claimed = set(terms(claim.text))
    named = {title: claimed.intersection(terms(title)) for title in {s.title for s in sentences}}
    found = []
    for own in (each for each in chosen if each.title in named and re.search(r"\d", each.text)):
        words = set(terms(own.text))
        others = [
            (len(words.intersection(terms(each.text))) / len(words or {""}), each)
            for each in sentences
            if each.source != own.source
            and named[each.title] - named[own.title]
            and named[own.title] - named[each.title]
            and each.text != own.text
        ]
        likeness, best = max(others, key=lambda pair: pair[0], default=(0.0, own))
        found += [best] * (likeness >= _ALIKE)
    return found


def _with_falling_scores(
    chosen: Sequence[Sentence], scores: dict[tuple[str, int], float]
) -> Iterator[Sentence]:
    """Evidence is listed best first, so none scores above the one before it."""
    last = max(scores.values()) + _STEP
    for each in chosen:
        last = round(min(scores.get((each.page, each.line), last), last - _STEP), 4)
        yield replace(each, score=last)

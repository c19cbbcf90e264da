"""The evidence that a verifier learns from: retrieved, picked from pools, and varied."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace

from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Label, Sentence
from fever_pipeline.corpus.pages import split_title
from fever_pipeline.corpus.shortlist import Bm25Shares
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.text.normal_forms import terms, tidy
from fever_pipeline.training.datasets import RETRIEVED_SET, Case
from fever_pipeline.training.invented.statements import INVENTED_SET

_POOL_SHORTLIST = 16
_PRONOUN_START = re.compile(
    r"(?:[^,]{0,40}, )?(?:he|she|it|they|his|her|its|their|the (?-i:[a-z]+))\b", re.I
)
_UNTITLED_SHARE = 0.2
_PRUNED_SHARE = 0.75
_NAMELESS_SHARE = 0.6
_SENTENCES_READ = (1, 1, 2, 2, 3, 4, 5)


def retrieved_case(gold: Gold, found: Sequence[Sentence], group: Sequence[Sentence] = ()) -> Case:
    """A FEVER claim with the sentences found. A gold `group` is put in if they hold none whole."""
    places = {(s.page, s.line) for s in found}
    if not any(each <= places for each in gold.groups):
        found = [*(s for s in group if (s.page, s.line) not in places), *found]
        is_gold = [(s.page, s.line) in gold.pointers for s in found]
        kept = sorted(range(len(found)), key=lambda i: not is_gold[i])[:MAX_EVIDENCE]
        found = [found[i] for i in sorted(kept)]
    is_known = bool(gold.groups) or gold.label is Label.NOT_ENOUGH_INFO
    deciding = tuple((s.page, s.line) in gold.pointers if is_known else None for s in found)
    claim = Claim(gold.claim.id, tidy(gold.claim.text))
    return Case(claim, (gold.label,), tuple(found), deciding, RETRIEVED_SET)


def best_of_pool(case: Case, ranker: Ranker) -> list[int]:
    """The positions of the `take` sentences that the selector would pick."""
    texts = [sentence.titled_text for sentence in case.evidence]
    shares = Bm25Shares(texts)(terms(case.claim.text))
    shortlist = sorted(range(len(texts)), key=lambda i: -shares[i])
    shortlist = shortlist[: max(_POOL_SHORTLIST, case.take or 0)]
    (scores,) = ranker.scores([[(case.claim.text, texts[i]) for i in shortlist]])
    return [i for _, i in sorted(zip(scores, shortlist, strict=True), reverse=True)][: case.take]


def with_counterexamples(cases: Sequence[Case], share: float, seed: int) -> list[Case]:
    """Add retrieved, verifiable claims again as NOT ENOUGH INFO: a `share` with another topic's
    evidence, and as many without their gold sentences. Memory of a claim then cannot decide it."""
    added = []
    for position, case in enumerate(cases):
        if case.set_name != RETRIEVED_SET or Label.NOT_ENOUGH_INFO in case.labels:
            continue
        draw = random.Random(f"{seed} {case.claim.text}")
        unsettled = replace(case, labels=(Label.NOT_ENOUGH_INFO,))
        if draw.random() < share:
            pages = {sentence.page for sentence in case.evidence}
            others = [s for s in cases[position - 1].evidence if s.page not in pages]
            others = others[: draw.randint(1, MAX_EVIDENCE)]
            added.append(
                replace(unsettled, evidence=tuple(others), deciding=(False,) * len(others))
            )
        if draw.random() < share and any(case.deciding):
            added.append(
                unsettled.only(i for i, decides in enumerate(case.deciding) if not decides)
            )
    return [*cases, *(case for case in added if case.evidence)]


def varied(case: Case, seed: int) -> Case:
    """Vary what must be no cue to the label: how many sentences there are, and their titles."""
    draw = random.Random(f"{seed} {case.claim.text} {len(case.evidence)}")
    if case.set_name == RETRIEVED_SET and None not in case.deciding:
        deciding_first = sorted(range(len(case.evidence)), key=lambda i: not case.deciding[i])
        count = max(draw.choice(_SENTENCES_READ), case.deciding.count(True))
        case = case.only(sorted(deciding_first[:count]))
    elif case.is_from_context or case.claim.setting or case.set_name == INVENTED_SET:
        return case
    elif draw.random() < _PRUNED_SHARE:
        case = _without_strays(case)
    if _is_one_pronouns_sentence(case) and draw.random() < _NAMELESS_SHARE:
        return replace(case, evidence=(replace(case.evidence[0], title=""),))
    if draw.random() < _UNTITLED_SHARE:
        evidence = (replace(s, title="") if _is_title_spare(s, case) else s for s in case.evidence)
        case = replace(case, evidence=tuple(evidence))
    return case


def _without_strays(case: Case) -> Case:
    """Sentences that decide nothing and share no word with the claim take time and teach little."""
    words = set(terms(case.claim.text))
    kept = [
        i
        for i, (sentence, decides) in enumerate(zip(case.evidence, case.deciding, strict=True))
        if decides is not False or words & set(terms(sentence.titled_text))
    ]
    return case.only(kept) if kept else case


def _is_one_pronouns_sentence(case: Case) -> bool:
    """A lone "It was released in 2004" names nobody else, so a reader takes it to be about the
    claim's subject. Only its title can say whether that is so."""
    if len(case.evidence) != 1:
        return False
    (sentence,) = case.evidence
    name = set(terms(split_title(sentence.title)[0]))
    is_about_subject = bool(name) and name <= set(terms(case.claim.text))
    return is_about_subject and bool(_PRONOUN_START.match(sentence.text))


def _is_title_spare(sentence: Sentence, case: Case) -> bool:
    """Whether the title shares no word with the claim that the sentences under it lack."""
    said = terms(" ".join(s.text for s in case.evidence if s.title == sentence.title))
    return set(terms(split_title(sentence.title)[0])) & set(terms(case.claim.text)) <= set(said)

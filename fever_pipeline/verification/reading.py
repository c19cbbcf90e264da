"""What a verifier is given to read of a claim's evidence. It is the same wherever that came from.

Short evidence is read whole. Of more, the sentences that best cover the claim are read first, and
only if they do not support it, all that there is room for. FEVER's own corpus has a rule
of its own, since what its annotators took for evidence is one or two sentences.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import PureWindowsPath

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim, Label, Sentence, Verdict
from fever_pipeline.core.stages import Explainer
from fever_pipeline.corpus.pages import is_fevers_corpus
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.text.normal_forms import name_key, terms
from fever_pipeline.text.relevance import Relevance, matching_terms
from fever_pipeline.text.settings import in_setting, leans_back, without_facts_before
from fever_pipeline.verification.near_the_best import Cutoff, worth_reading
from fever_pipeline.verification.protocols import ModelVerifier, Room
from fever_pipeline.verification.verdicts import for_given

GLANCE_TOKENS = 160
# Evidence that is hardly longer than a glance is not worth two looks.
_WHOLE_AT_ONCE_TOKENS = 240
# Above this support, reading on changed next to no verdict, and took two fifths of the time.
_SETTLED_AT_A_GLANCE = 0.5
_CLEAR_SUPPORT = 0.85


@dataclass(frozen=True)
class Pruning:
    """In FEVER's corpus, sentences that the `ranker` puts below the `cutoff` are set aside."""

    ranker: Ranker
    cutoff: Cutoff


class Reading:
    def __init__(self, verifier: ModelVerifier, room: Room, pruning: Pruning) -> None:
        self._verifier = verifier
        self._room = room
        self._pruning = pruning
        pruned_by = pruning.ranker.fingerprint, repr(pruning.cutoff)
        self.fingerprint = digest("reading", 6, verifier.fingerprint, pruned_by)

    def load(self) -> None:
        self._verifier.load()

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        _, read, verdicts = self._looks(claims, evidence)
        return list(map(_as_given, verdicts, read, evidence))

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        assert isinstance(self._verifier, Explainer)
        asked, read, _ = self._looks(claims, evidence)
        return list(map(_as_given, self._verifier.explain(asked, read), read, evidence))

    def _looks(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> tuple[list[Claim], list[list[Sentence]], list[Verdict]]:
        """Each claim as it was read last, what was read for it, and the verdict on it."""
        readable = self._pruned(claims, list(map(_as_read, claims, evidence)))
        looks = list(map(self._planned_looks, claims, readable))
        read = [each[0] for each in looks]
        verdicts = list(self._verifier.verify(claims, read))
        doubted = [
            i
            for i, verdict in enumerate(verdicts)
            if len(looks[i]) > 1 and verdict.support < _SETTLED_AT_A_GLANCE
        ]
        again = self._verifier.verify([claims[i] for i in doubted], [looks[i][1] for i in doubted])
        for i, verdict in zip(doubted, again, strict=True):
            read[i], verdicts[i] = looks[i][1], verdict
        # A false sentence before a true one can get it refuted, so it is asked about again alone.
        asked = list(claims)
        alone = {
            i: without_facts_before(claim)
            for i, claim in enumerate(claims)
            if verdicts[i].label is Label.REFUTES
            and claim.setting.before
            and leans_back(claim.text)
        }
        again = self._verifier.verify(list(alone.values()), [read[i] for i in alone])
        for i, verdict in zip(alone, again, strict=True):
            if verdict.support >= _CLEAR_SUPPORT:
                asked[i], verdicts[i] = alone[i], verdict
        return asked, read, verdicts

    def _planned_looks(self, claim: Claim, sentences: list[Sentence]) -> list[list[Sentence]]:
        most = [sentences[i] for i in fitting(claim, sentences, self._room)]
        if is_fevers_corpus(sentences) or self._room.tokens(most) <= _WHOLE_AT_ONCE_TOKENS:
            return [most]
        glance = [sentences[i] for i in fitting(claim, sentences, self._room, GLANCE_TOKENS)]
        return [_related(claim, glance, matching_terms), most]

    def _pruned(
        self, claims: Sequence[Claim], evidence: list[list[Sentence]]
    ) -> list[list[Sentence]]:
        evidence = [
            _related(claim, each, terms) if is_fevers_corpus(each) else each
            for claim, each in zip(claims, evidence, strict=True)
        ]
        own = [i for i, each in enumerate(evidence) if len(each) > 1 and is_fevers_corpus(each)]
        pairs = [[(in_setting(claims[i]), s.titled_text) for s in evidence[i]] for i in own]
        pruned = list(evidence)
        for i, scores in zip(own, self._pruning.ranker.scores(pairs), strict=True):
            order = sorted(range(len(scores)), key=scores.__getitem__, reverse=True)
            ranked = [replace(evidence[i][j], score=scores[j]) for j in order]
            kept = worth_reading(in_setting(claims[i]), ranked, self._pruning.cutoff)
            pruned[i] = [evidence[i][j] for j in sorted({order[k] for k in kept})]
        return pruned


def fitting(
    claim: Claim, sentences: Sequence[Sentence], room: Room, tokens: int | None = None
) -> list[int]:
    """The positions of the best sentences that fit whole, and if given, into so many `tokens`."""
    limit = min(room.tokens_beside(claim), tokens or room.tokens_beside(claim))
    if len(sentences) <= room.sentences and room.tokens(sentences) <= limit:
        return list(range(len(sentences)))
    kept: list[int] = []
    for i in Relevance(sentences).best(claim, room.sentences):
        if not kept or room.tokens([sentences[j] for j in (*kept, i)]) <= limit:
            kept.append(i)
    return sorted(kept)


def _related(
    claim: Claim, sentences: list[Sentence], terms_of: Callable[[str], Iterable[str]]
) -> list[Sentence]:
    """Those that share a term with the claim, or all if none does."""
    claimed = set(terms_of(in_setting(claim)))
    return [s for s in sentences if claimed.intersection(terms_of(s.titled_text))] or sentences


def _as_read(claim: Claim, given: Sequence[Sentence]) -> list[Sentence]:
    """Each sentence once, in its source's order. If all are under one title that is only their
    file's name and adds nothing to them, it is left out, as it would be had they been pasted."""
    ordered = sorted(given, key=lambda each: (each.title, each.page, each.line, each.text))
    distinct: dict[str, Sentence] = {}
    for sentence in ordered:
        if sentence.text:
            distinct.setdefault(sentence.titled_text, sentence)
    sentences = list(distinct.values())
    if len({each.title for each in sentences}) == 1 and _is_named_by_its_file(sentences[0]):
        unsaid = set(terms(in_setting(claim))).difference(*(terms(s.text) for s in sentences))
        if unsaid.isdisjoint(terms(sentences[0].title)):
            return [replace(each, title="") for each in sentences]
    return sentences


def _is_named_by_its_file(sentence: Sentence) -> bool:
    is_file = bool(sentence.source) and not re.match(r"https?://", sentence.source)
    return is_file and name_key(PureWindowsPath(sentence.source).stem) == name_key(sentence.title)


def _as_given(verdict: Verdict, read: Sequence[Sentence], given: Sequence[Sentence]) -> Verdict:
    titles = {(each.page, each.line, each.text): each.title for each in given}
    return for_given(
        verdict, [replace(s, title=titles[s.page, s.line, s.text]) for s in read], given
    )

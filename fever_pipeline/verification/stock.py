"""A classifier for entailment that we did not train, as the verifier."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import groupby

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS, Claim, Label, Sentence, Verdict
from fever_pipeline.models.classifier import Classifier
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import EncoderSpec
from fever_pipeline.models.tokens import TextTokenizer, evidence_room, text_tokenizer
from fever_pipeline.text.normal_forms import name_key, shortened
from fever_pipeline.text.relevance import Relevance
from fever_pipeline.text.sentences import closed, ends_sentence
from fever_pipeline.text.settings import in_setting
from fever_pipeline.verification.pointing import whole_sentence
from fever_pipeline.verification.verdicts import NO_EVIDENCE, verdict_of

_NAMES = {
    Label.SUPPORTS: "entailment entails entailed supports support supported consistent faithful",
    Label.REFUTES: "contradiction contradicts contradicted refutes refute refuted",
    Label.NOT_ENOUGH_INFO: "neutral nei notenoughinfo notentailment nonentailment notentailed "
    "unsupported notsupported inconsistent unfaithful hallucinated",
}
_LABEL_OF_NAME = {name: label for label, names in _NAMES.items() for name in names.split()}
_REMEMBERED_TEXTS = 4096
_REPLY_WORDS, _REPLY_CHARACTERS, _QUESTION_CHARACTERS = 4, 150, 150


class StockVerifier:
    """`label_names` stand in for the model's own if those say nothing. It is its own `Room`."""

    sentences = 48

    def __init__(self, spec: EncoderSpec, runtime: Runtime, label_names: Sequence[str]) -> None:
        self._spec = spec
        self._classifier = Classifier(spec, runtime)
        own = self._classifier.labels
        if not (labels := _understood(own) or _understood(label_names)) or len(labels) != len(own):
            raise FeverError(_how_to_name(spec.name, own))
        self._labels = labels
        self.has_two_labels = Label.REFUTES not in labels
        self._count = lru_cache(_REMEMBERED_TEXTS)(self._count_tokens)
        self.fingerprint = digest("stock", 1, spec.fingerprint, labels, runtime.fingerprint)

    def load(self) -> None:
        self._classifier.probabilities([("A claim.", "A sentence.")])

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        cases = list(zip(claims, evidence, strict=True))
        pairs = [(_hypothesis(claim), _passage(given)) for claim, given in cases if given]
        rows = iter(self._classifier.probabilities(pairs))
        return [self._verdict(next(rows), *case) if case[1] else NO_EVIDENCE for case in cases]

    def tokens_beside(self, claim: Claim) -> int:
        return evidence_room(self._spec, self._count(_hypothesis(claim)))

    def tokens(self, evidence: Sequence[Sentence]) -> int:
        titles = {f"{each.title}:" for each in evidence if each.title}
        return sum(map(self._count, [*titles, *(closed(each.text) for each in evidence)]))

    def _verdict(self, row: list[float], claim: Claim, given: Sequence[Sentence]) -> Verdict:
        shares = dict(zip(self._labels, row, strict=True))
        # It does not say which sentence decided, so the closest in its words is shown.
        (closest,) = Relevance(given).best(claim, 1)
        verdict = verdict_of([shares.get(label, 0.0) for label in LABELS])
        return replace(verdict, source_says=whole_sentence(given, closest))

    def _count_tokens(self, text: str) -> int:
        return len(self._tokenizer.cut(text, self._spec.evidence_tokens).ids)

    @cached_property
    def _tokenizer(self) -> TextTokenizer:
        return text_tokenizer(self._spec)


def _hypothesis(claim: Claim) -> str:
    """A bare reply is no sentence, and passes too easily if it merely follows its question."""
    question, text = claim.setting.question, claim.text
    is_bare = len(text.split()) <= _REPLY_WORDS or not ends_sentence(text)
    if not (question and is_bare and len(text) <= _REPLY_CHARACTERS):
        return in_setting(claim)
    reply = in_setting(replace(claim, setting=replace(claim.setting, question="")))
    return f"Question: {shortened(question, _QUESTION_CHARACTERS)} Answer: {closed(reply)}"


def _passage(evidence: Sequence[Sentence]) -> str:
    return " ".join(
        f"{title}: " * bool(title) + " ".join(closed(each.text) for each in own)
        for title, own in groupby(evidence, lambda each: each.title)
    )


def _understood(names: Sequence[str]) -> list[Label]:
    """Nothing, unless they are our three labels, or supported and one other. Names are matched
    whole: "not_entailment" has "entail" in it."""
    found = [_LABEL_OF_NAME.get(name_key(name).replace(" ", "")) for name in names]
    labels = [each for each in found if each]
    is_whole = len(set(labels)) == len(names) > 1 and Label.SUPPORTS in labels
    return labels if is_whole else []


def _how_to_name(model: str, names: Sequence[str]) -> str:
    if len(names) not in (2, 3):
        return f"{model} has the labels {list(names[:5])}. Choose a classifier with two or three."
    example = "unsupported,supported" if len(names) == 2 else "supports,nei,refutes"
    return (
        f"The labels of {model} ({', '.join(names)}) do not say what they mean. Give their "
        f"meanings in that order, as in --verifier-labels {example}."
    )

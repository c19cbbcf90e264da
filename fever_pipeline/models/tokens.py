"""Token ids for (claim, evidence) pairs. Long evidence is cut; the claim never is."""

from collections.abc import Sequence
from weakref import WeakValueDictionary

from tokenizers import Encoding, Tokenizer

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.spec import EncoderSpec, Pair

MAX_TOKENS = 512
_MAX_CLAIM_TOKENS = 448
_SPECIAL_TOKENS = 4
# Far more than any token holds: spares the tokenizer text that would be cut anyway.
_CHARACTERS_PER_TOKEN = 30


class TextTokenizer:
    """An encoder's tokenizer, without padding or cutting."""

    def __init__(self, spec: EncoderSpec) -> None:
        self._tokenizer = Tokenizer.from_file(str(spec.folder() / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a user's text is text.
        self._tokenizer.encode_special_tokens = True
        self.frame = self._tokenizer.post_process

    def claim(self, claim: str) -> Encoding:
        tokens = self._tokenizer.encode(claim, add_special_tokens=False)
        if len(tokens) > _MAX_CLAIM_TOKENS:
            raise FeverError(
                f"The claim {claim[:40]!r}... is {len(tokens)} tokens, and the limit is "
                f"{_MAX_CLAIM_TOKENS}. Split it into single statements."
            )
        return tokens

    def cut(self, text: str, room: int) -> Encoding:
        """The first `room` tokens of a text."""
        tokens = self._tokenizer.encode(
            text[: room * _CHARACTERS_PER_TOKEN], add_special_tokens=False
        )
        tokens.truncate(room)
        return tokens


_in_use: "WeakValueDictionary[EncoderSpec, TextTokenizer]" = WeakValueDictionary()


def text_tokenizer(spec: EncoderSpec) -> TextTokenizer:
    """The tokenizer already in use for this encoder, if there is one: they are slow to load."""
    return _in_use.get(spec) or _in_use.setdefault(spec, TextTokenizer(spec))


def evidence_room(spec: EncoderSpec, claim: Encoding) -> int:
    """How many tokens of evidence fit beside a claim."""
    return min(spec.evidence_tokens, MAX_TOKENS - _SPECIAL_TOKENS - len(claim))


class PairTokenizer:
    def __init__(self, spec: EncoderSpec) -> None:
        self._spec = spec
        self._tokenizer = text_tokenizer(spec)

    def __call__(self, pairs: Sequence[Pair]) -> list[Encoding]:
        return [self._pair(claim, evidence) for claim, evidence in pairs]

    def _pair(self, claim: str, evidence: str) -> Encoding:
        claim_tokens = self._tokenizer.claim(claim)
        evidence_tokens = self._tokenizer.cut(evidence, evidence_room(self._spec, claim_tokens))
        if not (claim and evidence):
            return self._tokenizer.frame(claim_tokens if claim else evidence_tokens)
        first, second = claim_tokens, evidence_tokens
        if not self._spec.claim_first:
            first, second = second, first
        return self._tokenizer.frame(first, second)

"""Token ids for (claim, evidence) pairs. Long evidence is cut; the claim never is."""

from collections.abc import Sequence

from tokenizers import Encoding, Tokenizer

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.spec import EncoderSpec, Pair

MAX_TOKENS = 512
_MAX_CLAIM_TOKENS = 448
_SPECIAL_TOKENS = 4
# Far more than any token holds: spares the tokenizer text that would be cut anyway.
_CHARACTERS_PER_TOKEN = 30


class PairTokenizer:
    def __init__(self, spec: EncoderSpec) -> None:
        self._spec = spec
        self._tokenizer = Tokenizer.from_file(str(spec.folder() / "tokenizer.json"))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a user's text is text.
        self._tokenizer.encode_special_tokens = True

    def __call__(self, pairs: Sequence[Pair]) -> list[Encoding]:
        return [self._pair(claim, evidence) for claim, evidence in pairs]

    def _pair(self, claim: str, evidence: str) -> Encoding:
        claim_tokens = self._tokenizer.encode(claim, add_special_tokens=False)
        if len(claim_tokens) > _MAX_CLAIM_TOKENS:
            raise FeverError(
                f"The claim {claim[:40]!r}... is {len(claim_tokens)} tokens, and the limit is "
                f"{_MAX_CLAIM_TOKENS}. Split it into single statements."
            )
        room = min(self._spec.evidence_tokens, MAX_TOKENS - _SPECIAL_TOKENS - len(claim_tokens))
        evidence = evidence[: room * _CHARACTERS_PER_TOKEN]
        evidence_tokens = self._tokenizer.encode(evidence, add_special_tokens=False)
        evidence_tokens.truncate(room)
        if not (claim and evidence):
            return self._tokenizer.post_process(claim_tokens if claim else evidence_tokens)
        first, second = claim_tokens, evidence_tokens
        if not self._spec.claim_first:
            first, second = second, first
        return self._tokenizer.post_process(first, second)

"""Token ids for (claim, evidence) pairs. Long evidence is cut; the claim never is."""

from collections.abc import Callable, Sequence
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
        self.frame: Callable[..., Encoding] = self._tokenizer.post_process
        # A cycle leaves it to the collector, which a command skips at exit: freeing it is slow.
        self._itself = self

    def claims(self, claims: Sequence[str], with_offsets: bool = False) -> list[Encoding]:
        encoded = self._encode(claims, with_offsets)
        for claim, tokens in zip(claims, encoded, strict=True):
            if len(tokens) > _MAX_CLAIM_TOKENS:
                raise FeverError(
                    f"The claim {claim[:40]!r}... is {len(tokens)} tokens, and the limit is "
                    f"{_MAX_CLAIM_TOKENS}. Split it into single statements."
                )
        return encoded

    def cut(
        self, texts: Sequence[str], rooms: Sequence[int], with_offsets: bool = False
    ) -> list[Encoding]:
        """The first tokens of each text, as many as it has room for."""
        starts = [text[: n * _CHARACTERS_PER_TOKEN] for text, n in zip(texts, rooms, strict=True)]
        encoded = self._encode(starts, with_offsets)
        for tokens, room in zip(encoded, rooms, strict=True):
            tokens.truncate(room)
        return encoded

    def _encode(self, texts: Sequence[str], with_offsets: bool) -> list[Encoding]:
        encode = self._tokenizer.encode_batch if with_offsets else self._tokenizer.encode_batch_fast
        return list(encode(list(texts), add_special_tokens=False))


_in_use: "WeakValueDictionary[EncoderSpec, TextTokenizer]" = WeakValueDictionary()


def text_tokenizer(spec: EncoderSpec) -> TextTokenizer:
    """The tokenizer already in use for this encoder, if there is one: they are slow to load."""
    return _in_use.get(spec) or _in_use.setdefault(spec, TextTokenizer(spec))


def evidence_room(spec: EncoderSpec, claim_tokens: int) -> int:
    """How many tokens of evidence fit beside a claim."""
    return min(spec.evidence_tokens, MAX_TOKENS - _SPECIAL_TOKENS - claim_tokens)


class PairTokenizer:
    def __init__(self, spec: EncoderSpec) -> None:
        self._spec = spec
        self._tokenizer = text_tokenizer(spec)

    def __call__(self, pairs: Sequence[Pair]) -> list[Encoding]:
        distinct = list(dict.fromkeys(claim for claim, _ in pairs))
        claims = dict(zip(distinct, self._tokenizer.claims(distinct), strict=True))
        rooms = [evidence_room(self._spec, len(claims[claim])) for claim, _ in pairs]
        texts = self._tokenizer.cut([text for _, text in pairs], rooms)
        framed = []
        for (claim, evidence), text in zip(pairs, texts, strict=True):
            if not (claim and evidence):
                parts = [claims[claim] if claim else text]
            else:
                parts = [claims[claim], text] if self._spec.claim_first else [text, claims[claim]]
            framed.append(self._tokenizer.frame(*parts))
        return framed

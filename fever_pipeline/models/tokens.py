"""Token ids for (claim, evidence) pairs. Long evidence is cut; the claim never is."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakValueDictionary

from tokenizers import Tokenizer

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.spec import EncoderSpec, NodeTokens, Pair
from fever_pipeline.models.unigram import unigram_vocabulary

MAX_TOKENS = 512
_MAX_CLAIM_TOKENS = 448
_SPECIAL_TOKENS = 4
# Far more than any token holds: spares the tokenizer text that would be cut anyway.
_CHARACTERS_PER_TOKEN = 30
_REMEMBERED_TEXTS = 4096


class Tokens(NamedTuple):
    """`offsets` are each token's place in the text, if they were asked for."""

    ids: tuple[int, ...]
    offsets: Sequence[tuple[int, int]]


class Slot(NamedTuple):
    """A place in an encoder's input: for one of its own marks, or with None, for a text."""

    mark: int | None
    type_id: int


class TextTokenizer:
    """An encoder's tokenizer. `frames` has the slots of an input of one text, and of two."""

    def __init__(self, spec: EncoderSpec) -> None:
        self._unigram = unigram_vocabulary(spec)
        file = str(spec.folder() / "tokenizer.json")
        self._tokenizer = self._unigram.shell if self._unigram else Tokenizer.from_file(file)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        # "[SEP]" in a user's text is text.
        self._tokenizer.encode_special_tokens = True
        self.frames = {count: self._frame(count) for count in (1, 2)}
        # A cycle leaves it to the collector, which a command skips at exit: freeing it is slow.
        self._itself = self

    def claim(self, claim: str, with_offsets: bool = False) -> Tokens:
        tokens = self._tokenize(claim, None, with_offsets)
        if len(tokens.ids) > _MAX_CLAIM_TOKENS:
            raise FeverError(
                f"The claim {claim[:40]!r}... is {len(tokens.ids)} tokens, and the limit is "
                f"{_MAX_CLAIM_TOKENS}. Split it into single statements."
            )
        return tokens

    def cut(self, text: str, room: int, with_offsets: bool = False) -> Tokens:
        """The first tokens of the text, as many as there is room for."""
        return self._tokenize(text[: room * _CHARACTERS_PER_TOKEN], room, with_offsets)

    def _tokenize(self, text: str, room: int | None, with_offsets: bool) -> Tokens:
        tokenizer, real_ids = (
            self._unigram.tokenizer_for(text) if self._unigram else (self._tokenizer, None)
        )
        # One at a time: a batch wakes threads that then spin on the encoders' cores.
        encode = tokenizer.encode_batch if with_offsets else tokenizer.encode_batch_fast
        (encoded,) = encode([text], add_special_tokens=False)
        ids = encoded.ids[:room]
        return Tokens(
            tuple(map(real_ids.__getitem__, ids) if real_ids else ids),
            encoded.offsets[:room] if with_offsets else (),
        )

    def _frame(self, texts: int) -> list[Slot]:
        """One token stands in for each text, to learn where the encoder's own marks go."""
        word = self._tokenizer.encode("a", add_special_tokens=False)
        word.truncate(1)
        framed = self._tokenizer.post_process(word, word if texts == 2 else None)
        slots = zip(framed.ids, framed.type_ids, framed.special_tokens_mask, strict=True)
        return [Slot(mark if is_mark else None, kind) for mark, kind, is_mark in slots]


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
        tokenizer = text_tokenizer(spec)
        self._frames = tokenizer.frames
        # A claim meets many sentences, and a sentence many claims.
        self._claim = lru_cache(_REMEMBERED_TEXTS)(tokenizer.claim)
        self._cut = lru_cache(_REMEMBERED_TEXTS)(tokenizer.cut)

    def __call__(self, pairs: Sequence[Pair]) -> list[NodeTokens]:
        """Sequences of which only [CLS] is wanted."""
        return [self._sequence(claim, evidence) for claim, evidence in pairs]

    def _sequence(self, claim: str, evidence: str) -> NodeTokens:
        claimed = self._claim(claim).ids
        given = self._cut(evidence, evidence_room(self._spec, len(claimed))).ids
        if not (claim and evidence):
            texts = [claimed if claim else given]
        else:
            texts = [claimed, given] if self._spec.claim_first else [given, claimed]
        ids: tuple[int, ...] = ()
        type_ids: tuple[int, ...] = ()
        for mark, type_id in self._frames[len(texts)]:
            part = texts.pop(0) if mark is None else (mark,)
            ids += part
            type_ids += (type_id,) * len(part)
        return NodeTokens(ids, type_ids)

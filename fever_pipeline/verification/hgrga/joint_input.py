"""The joint verifier's input: all of a claim's sentences in one sequence.

    [CLS] Title: sentence. sentence. Other title: sentence. [SEP] setting >> claim [SEP]

So a row is read beside its neighbour, and a pronoun beside its name. A sentence's node is the
mean of its tokens. No relevance or word overlap reaches the model.

A bare claim over FEVER's own corpus has no `>>`. That tells the model to judge as FEVER's
annotators do, who leave open much that a reader calls false, and keeps their habit from the rest.
"""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from fever_pipeline.core.records import Claim, Sentence
from fever_pipeline.corpus.pages import is_fevers_corpus
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.spec import EncoderSpec, NodeTokens
from fever_pipeline.models.tokens import TextTokenizer, Tokens, evidence_room, text_tokenizer
from fever_pipeline.text.sentences import closed
from fever_pipeline.text.settings import in_setting, setting_text
from fever_pipeline.verification.hgrga.graph import Graph
from fever_pipeline.verification.hgrga.settings import InputSettings

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

    from fever_pipeline.models.torch_encoder import TorchEncoder

EVIDENCE_TOKENS = 480
_SEPARATOR = ">>"
# Encoders all but ignore these signs, so they are given the words.
_SIGN = re.compile(r"(?<![\w<>=-])(?:[<>]=?|[\u2264\u2265] ?)(?=[$\u00a3\u20ac]?\d)")
_SIGN_WORDS = {">": "more than", "<": "less than"}
_SIGN_WORDS |= dict.fromkeys((">=", "\u2265"), "at least") | dict.fromkeys(
    ("<=", "\u2264"), "at most"
)
_TITLE_TOKENS, _SETTING_TOKENS = 32, 128
_LEAST_EVIDENCE_TOKENS = 56
_REMEMBERED_GRAPHS, _REMEMBERED_TEXTS = 1024, 4096


class Token(NamedTuple):
    """It stands at `start:end` of the claim if `node` is 0, and else of that sentence, from 1.
    Marks, titles and the setting have None."""

    id: int
    node: int | None = None
    start: int = 0
    end: int = 0


class Layout(NamedTuple):
    sequence: NodeTokens
    tokens: list[Token]


class JointInput:
    """`with_tokens` has the encoder give every token's state too, to mark words by."""

    def __init__(self, settings: InputSettings, spec: EncoderSpec, with_tokens: bool) -> None:
        self.sentences = settings.sentences
        self._reads_settings = settings.settings
        self._spec = spec
        self._with_tokens = with_tokens
        self.layout = lru_cache(_REMEMBERED_GRAPHS)(self._layout)
        self._claim_tokens = lru_cache(_REMEMBERED_GRAPHS)(self._tokenize_claim)
        self._tokens_of = lru_cache(_REMEMBERED_TEXTS)(self._tokenize)

    def graphs(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Graph]:
        return [self._graph(claim, given) for claim, given in zip(claims, evidence, strict=True)]

    def inputs(self, graph: Graph) -> list[NodeTokens]:
        return [self.layout(graph).sequence]

    def encode(self, encoder: Encoder, inputs: Sequence[NodeTokens]) -> Sequence["NDArray[Any]"]:
        return encoder.encode_nodes(inputs)

    def encode_to_train(
        self, encoder: "TorchEncoder", inputs: Sequence[NodeTokens]
    ) -> Sequence["Tensor"]:
        return encoder.nodes(inputs)

    def signals(self, graph: Graph) -> list[list[float]]:
        return [[] for _ in range(len(graph.sentences) + 1)]

    def tokens_beside(self, claim: Claim) -> int:
        graph = self._graph(claim, ())
        return evidence_room(self._spec, len(self._claim_tokens(graph.claim, graph.setting)))

    def tokens(self, evidence: Sequence[Sentence]) -> int:
        titles = {each.title for each in evidence if each.title}
        own = sum(len(self._tokens_of(closed(each.text))) for each in evidence)
        return own + sum(len(self._title_tokens(title)) for title in titles)

    def _graph(self, claim: Claim, given: Sequence[Sentence]) -> Graph:
        """Each sentence once, by title and line."""
        first_of_text: dict[str, int] = {}
        for i in sorted(range(len(given)), key=lambda i: _place(given[i])):
            if given[i].text:
                first_of_text.setdefault(given[i].titled_text, i)
        text, setting = in_setting(claim), ""
        if self._reads_settings and (claim.setting or not is_fevers_corpus(given)):
            text, setting = claim.text, f"{setting_text(claim)} {_SEPARATOR}".strip()
        whole = Graph(text, tuple(given), tuple(range(len(given))), setting)
        return whole.only(list(first_of_text.values()))

    def _layout(self, graph: Graph) -> Layout:
        claim = self._claim_tokens(graph.claim, graph.setting)
        pieces = self._pieces(graph, evidence_room(self._spec, len(claim)))
        parts = iter([pieces, [claim]])
        tokens: list[Token] = []
        nodes: list[int] = []
        types: list[int] = []
        for mark, kind in self._tokenizer.frames[2]:
            part = next(parts) if mark is None else [[Token(mark)]]
            for number, piece in enumerate(part, 1):
                tokens += piece
                nodes += [number if part is pieces else 0] * len(piece)
                types += [kind] * len(piece)
        ids = tuple(token.id for token in tokens)
        return Layout(NodeTokens(ids, tuple(types), tuple(nodes), self._with_tokens), tokens)

    def _tokenize_claim(self, claim: str, setting: str) -> list[Token]:
        """The claim is whole, and of a long setting the end is kept."""
        spelled, origins = _spelled_out(claim)
        own = self._tokenizer.claim(spelled, with_offsets=True)
        spare = evidence_room(self._spec, len(own.ids)) - _LEAST_EVIDENCE_TOKENS
        kept = self._tokens_of(setting)[-max(2, min(_SETTING_TOKENS, spare)) :]
        return [*(Token(each.id) for each in kept), *_placed(own, 0, origins)]

    def _pieces(self, graph: Graph, room: int) -> list[list[Token]]:
        """Each sentence's tokens, with a title written once, before its first sentence. Where they
        are too many, the longest sentences are cut."""
        pieces, previous = [], ""
        for number, sentence in enumerate(graph.sentences, 1):
            title = self._title_tokens(sentence.title) if sentence.title != previous else []
            own = self._tokens_of(closed(sentence.text))
            pieces.append([*title, *(Token(t.id, number, t.start, t.end) for t in own)])
            previous = sentence.title
        longest = min(room, max(map(len, pieces)))
        while sum(min(len(piece), longest) for piece in pieces) > room:
            longest -= 1
        return [piece[:longest] for piece in pieces]

    def _title_tokens(self, title: str) -> list[Token]:
        """The end of a path of headings says most."""
        return self._tokens_of(f"{title}:")[-_TITLE_TOKENS:] if title else []

    def _tokenize(self, text: str) -> list[Token]:
        spelled, origins = _spelled_out(text)
        own = self._tokenizer.cut(spelled, EVIDENCE_TOKENS, with_offsets=True)
        return _placed(own, None, origins)

    @cached_property
    def _tokenizer(self) -> TextTokenizer:
        return text_tokenizer(self._spec)


def _spelled_out(text: str) -> tuple[str, list[int]]:
    """The text with words for its signs, and where each offset into that stands in the original."""
    spelled, at = "", 0
    origins: list[int] = []
    for sign in _SIGN.finditer(text):
        words = f"{_SIGN_WORDS[sign[0].strip()]} "
        spelled += text[at : sign.start()] + words
        origins += [*range(at, sign.start()), *[sign.start()] * len(words)]
        at = sign.end()
    return spelled + text[at:], [*origins, *range(at, len(text) + 1)]


def _placed(encoded: Tokens, node: int | None, origins: Sequence[int]) -> list[Token]:
    spans = zip(encoded.ids, encoded.offsets, strict=True)
    return [Token(token, node, origins[start], origins[end]) for token, (start, end) in spans]


def _place(sentence: Sentence) -> tuple[str, str, int, str]:
    return sentence.title, sentence.page, sentence.line, sentence.text

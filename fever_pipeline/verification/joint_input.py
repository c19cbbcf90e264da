"""The joint verifier's input: all of a claim's sentences in one sequence.

    [CLS] Title: sentence. sentence. Other title: sentence. [SEP] claim [SEP]

So a row is read beside its neighbour, and a pronoun beside its name. A sentence's node is the
mean of its tokens. No relevance or word overlap reaches the model.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

from fever_pipeline.core.records import Sentence
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.spec import Encoder, EncoderSpec, NodeTokens
from fever_pipeline.models.tokens import TextTokenizer, evidence_room, text_tokenizer
from fever_pipeline.verification.graph import Graph
from fever_pipeline.verification.relevance import worth_reading
from fever_pipeline.verification.settings import InputSettings

if TYPE_CHECKING:
    from numpy.typing import NDArray
    from torch import Tensor

    from fever_pipeline.models.torch_encoder import TorchEncoder

EVIDENCE_TOKENS = 384
_SENTENCE_TOKENS = 112
_TITLE_TOKENS = 32
_LONGEST_TITLE_TOKENS = 200
_REMEMBERED_GRAPHS = 1024


class JointInput:
    """The `ranker` is asked only for a `margin`, or when the sentences given do not all fit.

    Of a context, the best sentences are read that fit into `context_tokens`.
    """

    def __init__(
        self,
        settings: InputSettings,
        spec: EncoderSpec,
        ranker: Ranker,
        context_tokens: int | None = None,
    ) -> None:
        self._context_tokens = context_tokens
        self._settings = settings
        self._spec = spec
        self._ranker = ranker
        self._remembered = lru_cache(_REMEMBERED_GRAPHS)(self._sequence)

    def graphs(self, claims: Sequence[str], evidence: Sequence[Sequence[Sentence]]) -> list[Graph]:
        graphs = [_distinct(claim, given) for claim, given in zip(claims, evidence, strict=True)]
        ranked = [i for i, graph in enumerate(graphs) if self._needs_ranking(graph)]
        pairs = [[(claims[i], s.titled_text) for s in graphs[i].sentences] for i in ranked]
        for i, scores in zip(ranked, self._ranker.scores(pairs), strict=True):
            graphs[i] = self._most_relevant(graphs[i], scores)
        return graphs

    def inputs(self, graph: Graph) -> list[NodeTokens]:
        return [self._remembered(graph)]

    def encode(self, encoder: Encoder, inputs: Sequence[NodeTokens]) -> Sequence["NDArray[Any]"]:
        return encoder.encode_nodes(inputs)

    def encode_to_train(
        self, encoder: "TorchEncoder", inputs: Sequence[NodeTokens]
    ) -> Sequence["Tensor"]:
        return encoder.nodes(inputs)

    def signals(self, graph: Graph) -> list[list[float]]:
        return [[] for _ in range(len(graph.sentences) + 1)]

    def _sequence(self, graph: Graph) -> NodeTokens:
        (claim,) = self._tokenizer.claims([graph.claim])
        pieces = self._pieces(graph, evidence_room(self._spec, claim))
        # One token stands in for the evidence, to learn where the encoder's own marks go.
        frame = self._tokenizer.frame(*self._tokenizer.cut(["a"], [1]), claim)
        at = frame.special_tokens_mask.index(0)
        nodes = [number for number, piece in enumerate(pieces, 1) for _ in piece]
        ids = (
            *frame.ids[:at],
            *(token for piece in pieces for token in piece),
            *frame.ids[at + 1 :],
        )
        types = (
            *frame.type_ids[:at],
            *[frame.type_ids[at]] * len(nodes),
            *frame.type_ids[at + 1 :],
        )
        return NodeTokens(ids, types, (*[0] * at, *nodes, *[0] * (len(frame) - at - 1)))

    def _margin(self, graph: Graph) -> float:
        """A context has none: a statement in an answer draws on several sentences."""
        margin = self._settings.margin
        return math.inf if margin is None or graph.is_from_context else margin

    def _needs_ranking(self, graph: Graph) -> bool:
        count = len(graph.sentences)
        is_pruned = self._margin(graph) < math.inf and count > 1
        return is_pruned or count > self._settings.sentences or not self._fits(graph)

    def _most_relevant(self, graph: Graph, scores: Sequence[float]) -> Graph:
        order = sorted(range(len(scores)), key=lambda i: -scores[i])[: self._settings.sentences]
        ranked = [replace(graph.sentences[i], score=scores[i]) for i in order]
        best = [order[i] for i in worth_reading(graph.claim, ranked, self._margin(graph))]
        while len(best) > 1 and not self._fits(graph.only(sorted(best))):
            best.pop()
        return graph.only(sorted(best))

    def _fits(self, graph: Graph) -> bool:
        room = evidence_room(self._spec, *self._tokenizer.claims([graph.claim]))
        if self._context_tokens and graph.is_from_context:
            room = min(room, self._context_tokens)
        return sum(map(len, self._whole_pieces(graph, _SENTENCE_TOKENS))) <= room

    def _pieces(self, graph: Graph, room: int) -> list[list[int]]:
        """Each sentence's tokens. Where they are too many, the longest sentences are cut."""
        pieces = self._whole_pieces(graph, room)
        longest = max(map(len, pieces))
        while sum(min(len(piece), longest) for piece in pieces) > room:
            longest -= 1
        return [piece[:longest] for piece in pieces]

    def _whole_pieces(self, graph: Graph, sentence_tokens: int) -> list[list[int]]:
        """A title is written once, before its first sentence."""
        sentences, count = graph.sentences, len(graph.sentences)
        titles = [
            f"{sentence.title}:" if sentence.title not in ("", previous) else ""
            for sentence, previous in zip(
                sentences, ["", *(s.title for s in sentences)], strict=False
            )
        ]
        tokens = self._tokenizer.cut(
            [*titles, *(_closed(sentence.text) for sentence in sentences)],
            [_LONGEST_TITLE_TOKENS] * count + [sentence_tokens] * count,
        )
        # The end of a path of headings says most.
        return [tokens[i].ids[-_TITLE_TOKENS:] + tokens[count + i].ids for i in range(count)]

    @cached_property
    def _tokenizer(self) -> TextTokenizer:
        return text_tokenizer(self._spec)


def _distinct(claim: str, given: Sequence[Sentence]) -> Graph:
    """Each sentence once, by title and line."""
    first_of_text: dict[str, int] = {}
    for i in sorted(range(len(given)), key=lambda i: _place(given[i])):
        if given[i].text:
            first_of_text.setdefault(given[i].titled_text, i)
    return Graph(claim, tuple(given), tuple(range(len(given)))).only([*first_of_text.values()])


def _place(sentence: Sentence) -> tuple[str, str, int, str]:
    return sentence.title, sentence.page, sentence.line, sentence.text


def _closed(text: str) -> str:
    """Rows and items get a full stop, so that they do not run into the next."""
    return text if text.rstrip("\"')").endswith((".", "!", "?")) else f"{text}."

"""Tokenising with a Unigram vocabulary, such as DeBERTa's.

Preparing all of its pieces takes longer than a check's models do. A text can only be made of
pieces that stand in it, so the first texts are given just those, and come out the same.
"""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from pydantic_core import from_json, to_json
from tokenizers import Tokenizer
from tokenizers.models import Unigram

# Looking up the pieces of so much text takes as long as preparing them all.
_MOST_LOOKED_UP_CHARACTERS = 10_000


class UnigramVocabulary:
    """`shell` is the tokenizer without any pieces."""

    def __init__(self, config: Mapping[str, Any]) -> None:
        model = config["model"]
        self._ids = {piece: number for number, (piece, _) in enumerate(model["vocab"])}
        self._scores: list[float] = [score for _, score in model["vocab"]]
        # The marks are pieces too, so "[SEP]" in a user's text would be taken for one.
        for mark in config["added_tokens"]:
            self._ids.pop(mark["content"], None)
        self._longest = max(map(len, self._ids))
        self._unknown_id: int = model["unk_id"]
        # What an unknown character costs follows from the lowest score.
        self._unknown_score = min(self._scores)
        empty = {**model, "vocab": [("", 0.0)], "unk_id": 0}
        self.shell = Tokenizer.from_buffer(to_json({**config, "model": empty, "added_tokens": []}))
        self._characters = 0

    def tokenizer_for(self, text: str) -> tuple[Tokenizer, list[int]]:
        """One that suffices for this text, and the encoder's id for each of its own."""
        self._characters += len(text)
        if self._characters > _MOST_LOOKED_UP_CHARACTERS:
            return self._whole
        return self._with_pieces(self._pieces_in(text))

    def _pieces_in(self, text: str) -> set[str]:
        words = self.shell.pre_tokenizer.pre_tokenize_str(self.shell.normalizer.normalize_str(text))
        return self._ids.keys() & {
            word[start:end]
            for word, _ in words
            for start in range(len(word))
            for end in range(start + 1, min(start + self._longest, len(word)) + 1)
        }

    @cached_property
    def _whole(self) -> tuple[Tokenizer, list[int]]:
        return self._with_pieces(self._ids)

    def _with_pieces(self, pieces: Collection[str]) -> tuple[Tokenizer, list[int]]:
        ids = [self._ids[piece] for piece in pieces]
        scored = zip(pieces, map(self._scores.__getitem__, ids), strict=True)
        tokenizer = Tokenizer(Unigram([("", self._unknown_score), *scored], unk_id=0))
        tokenizer.normalizer = self.shell.normalizer
        tokenizer.pre_tokenizer = self.shell.pre_tokenizer
        return tokenizer, [self._unknown_id, *ids]


def unigram_vocabulary(tokenizer_json: bytes) -> UnigramVocabulary | None:
    """None unless it has a Unigram model, and nothing else that makes tokens of text."""
    if b'"Unigram"' not in tokenizer_json:
        return None
    config = from_json(tokenizer_json, cache_strings=False)
    model = config["model"]
    is_plain = (
        model.get("unk_id") is not None
        and not model.get("byte_fallback")
        and config["normalizer"]
        and config["pre_tokenizer"]
        and all(each["special"] for each in config["added_tokens"])
    )
    return UnigramVocabulary(config) if is_plain else None

"""Tokenising with a Unigram vocabulary, such as DeBERTa's.

Preparing all of its pieces takes longer than a check's models do. A text can only be made of
pieces that stand in it, so the first texts are given just those, and come out the same.
"""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from pydantic_core import from_json, to_json
from tokenizers import Tokenizer
from tokenizers.models import Unigram

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import atomic_path, fever_home, home_folder, make_private
from fever_pipeline.models.spec import EncoderSpec

_FOLDER, _STORED_VERSION = "vocabularies", 1
# Looking up the pieces of so much text takes as long as preparing them all.
_MOST_LOOKED_UP_CHARACTERS = 50_000


class _Stored(NamedTuple):
    """`shell` is a tokenizer.json without pieces. The `pieces` are sorted."""

    shell: str
    unknown_id: int
    lowest_score: float
    pieces: Sequence[str]
    ids: Sequence[int]
    scores: Sequence[float]


class UnigramVocabulary:
    def __init__(self, stored: _Stored) -> None:
        self._stored = stored
        self.shell = Tokenizer.from_str(stored.shell)
        self._characters = 0

    def tokenizer_for(self, text: str) -> tuple[Tokenizer, list[int]]:
        """One that suffices for this text, and the encoder's id for each of its own."""
        self._characters += len(text)
        if self._characters > _MOST_LOOKED_UP_CHARACTERS:
            return self._whole
        words = self.shell.pre_tokenizer.pre_tokenize_str(self.shell.normalizer.normalize_str(text))
        return self._with_pieces(list({i for word, _ in words for i in self._pieces_in(word)}))

    def _pieces_in(self, word: str) -> Iterator[int]:
        pieces = self._stored.pieces
        for start in range(len(word)):
            for end in range(start + 1, len(word) + 1):
                at = bisect_left(pieces, part := word[start:end])
                if at == len(pieces) or not pieces[at].startswith(part):
                    break
                if pieces[at] == part:
                    yield at

    @cached_property
    def _whole(self) -> tuple[Tokenizer, list[int]]:
        return self._with_pieces(range(len(self._stored.pieces)))

    def _with_pieces(self, places: Sequence[int]) -> tuple[Tokenizer, list[int]]:
        stored = self._stored
        scored = ((stored.pieces[i], stored.scores[i]) for i in places)
        # What an unknown character costs follows from the lowest score.
        tokenizer = Tokenizer(Unigram([("", stored.lowest_score), *scored], unk_id=0))
        tokenizer.normalizer = self.shell.normalizer
        tokenizer.pre_tokenizer = self.shell.pre_tokenizer
        return tokenizer, [stored.unknown_id, *(stored.ids[i] for i in places)]


def unigram_vocabulary(spec: EncoderSpec) -> UnigramVocabulary | None:
    """None unless the encoder has one. It is kept in a form that is quick to read, if it can be."""
    name = f"{digest(spec.fingerprint, _STORED_VERSION)}.json"
    with suppress(OSError, ValueError, TypeError):
        kept = (fever_home() / _FOLDER / name).read_bytes()
        return UnigramVocabulary(_Stored(*from_json(kept, cache_strings=False)))
    published = (spec.folder() / "tokenizer.json").read_bytes()
    if b'"Unigram"' not in published or not _is_plain(config := from_json(published)):
        return None
    stored = _to_store(config)
    with suppress(OSError, FeverError), atomic_path(home_folder(_FOLDER) / name) as partial:
        partial.write_bytes(to_json(tuple(stored)))
        make_private(partial)
    return UnigramVocabulary(stored)


def _is_plain(config: Any) -> bool:
    """Whether it has a Unigram model, and nothing else that makes tokens of text."""
    return bool(
        config["model"].get("unk_id") is not None
        and not config["model"].get("byte_fallback")
        and config["normalizer"]
        and config["pre_tokenizer"]
        and all(each["special"] for each in config["added_tokens"])
    )


def _to_store(config: Any) -> _Stored:
    model = config["model"]
    rows = {piece: (piece, i, score) for i, (piece, score) in enumerate(model["vocab"])}
    # The marks are pieces too, so "[SEP]" in a user's text would be taken for one.
    for mark in config["added_tokens"]:
        rows.pop(mark["content"], None)
    empty = model | {"vocab": [("", 0.0)], "unk_id": 0}
    return _Stored(
        to_json(config | {"model": empty, "added_tokens": []}).decode(),
        model["unk_id"],
        min(score for _, score in model["vocab"]),
        *zip(*sorted(rows.values()), strict=True),
    )

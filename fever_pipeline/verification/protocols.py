"""What a verifier must offer, to be wrapped by another."""

from collections.abc import Sequence
from typing import Protocol

from fever_pipeline.core.records import Claim, Sentence
from fever_pipeline.core.stages import Loader, Verifier


class ModelVerifier(Verifier, Loader, Protocol):
    pass


class Room(Protocol):
    """How much evidence a model reads at once."""

    @property
    def sentences(self) -> int: ...

    def tokens_beside(self, claim: Claim) -> int: ...

    def tokens(self, evidence: Sequence[Sentence]) -> int: ...

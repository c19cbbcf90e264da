"""What a stage must do: take a batch, and return one result per claim, in order.

A claim's result must not depend on its id or on the rest of the batch. `fingerprint` must change
whenever anything else that decides the result does (code, settings, weights, corpus), because the
cache is keyed on it. A stage that cannot do its work raises; it never returns an empty result.
A stage may have a `load()`, which is called once, before its first batch that is not cached.
"""

from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from fever_pipeline.core.records import Claim, Sentence, Verdict


class Corpus(Protocol):
    """The index or wiki in use, as a stage's factory gets it by asking for `corpus`."""

    def search(self, text: str, limit: int = 5) -> list[str]:
        """The ids of the pages that best match a text, best first."""

    def sentences(self, pages: str | Sequence[str]) -> list[Sentence]:
        """All sentences of these pages, in order. An unknown id raises `FeverError`."""


@runtime_checkable
class Retriever(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def retrieve(self, claims: Sequence[Claim]) -> Sequence[Sequence[str]]:
        """Page ids for each claim, best first."""


@runtime_checkable
class Selector(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def select(
        self, claims: Sequence[Claim], pages: Sequence[Sequence[str]]
    ) -> Sequence[Sequence[Sentence]]:
        """At most five sentences for each claim, best first."""


@runtime_checkable
class Verifier(Protocol):
    @property
    def fingerprint(self) -> str: ...

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> Sequence[Verdict]:
        """A verdict for each claim. With no evidence it is NOT ENOUGH INFO."""


@runtime_checkable
class Loader(Protocol):
    def load(self) -> None:
        """Load models now."""


@runtime_checkable
class RiskModel(Protocol):
    """A verifier that knows how its doubts about a text's statements add up."""

    def risk(self, supports: Sequence[float]) -> float:
        """The probability that something in a text is wrong, from each statement's of SUPPORTS."""


@runtime_checkable
class Explainer(Protocol):
    """A verifier that can also say why."""

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> Sequence[Verdict]:
        """The verdicts of `verify`, each with its explanation."""

"""Labelled claims. Only scoring and training import this."""

from dataclasses import dataclass

from fever_pipeline.core.records import Claim, Label

Pointer = tuple[str, int]
"""A sentence's page id (NFD) and line."""


@dataclass(frozen=True)
class Gold:
    """Each of `groups` is enough, alone, to show the label."""

    claim: Claim
    label: Label
    groups: tuple[frozenset[Pointer], ...] = ()

    @property
    def pointers(self) -> frozenset[Pointer]:
        return frozenset().union(*self.groups)

    @property
    def needs_two_pages(self) -> bool:
        return bool(self.groups) and all(len({page for page, _ in g}) > 1 for g in self.groups)

    @property
    def needs_two_sentences(self) -> bool:
        return bool(self.groups) and all(len(group) > 1 for group in self.groups)

"""Balanced, seeded draws of training claims."""

import random
from collections.abc import Mapping, Sequence
from itertools import zip_longest

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS, Label
from fever_pipeline.training.datasets import Case, Labelled, allowed_labels, set_name


def balanced(claims: Sequence[Labelled], limit: int | None, seed: int) -> list[Labelled]:
    """Take the labels in turn, as long as each lasts. A larger limit extends a smaller one.

    Where some claims allow several labels, the turns are supported and unsupported. Claims that
    bring their evidence leave out every other turn of NOT ENOUGH INFO: at a third, a verifier
    learns to say it of whatever is put in other words.
    """
    if limit is None:
        return list(claims)
    shuffled = random.Random(seed).sample(claims, len(claims))
    is_two_way = any(len(allowed_labels(claim)) > 1 for claim in claims)
    by_label: dict[Label, list[Labelled | None]] = {label: [] for label in LABELS}
    for claim in shuffled:
        label = allowed_labels(claim)[0]
        is_merged = is_two_way and label is not Label.SUPPORTS
        by_label[Label.REFUTES if is_merged else label].append(claim)
    if all(isinstance(claim, Case) for claim in claims):
        unsettled = by_label[Label.NOT_ENOUGH_INFO]
        by_label[Label.NOT_ENOUGH_INFO] = [each for claim in unsettled for each in (claim, None)]
    return [claim for turn in zip_longest(*by_label.values()) for claim in turn if claim][:limit]


def parse_mix(text: str) -> dict[str, int]:
    """'fever=800,vitaminc=200' as the number of claims to draw from each set."""
    parts = [part.partition("=") for part in text.split(",")]
    if not all(count.strip().isdecimal() for _, _, count in parts):
        raise FeverError(f"--mix is {text!r}. Write it like fever=800,vitaminc=200.")
    return {name.strip(): int(count) for name, _, count in parts}


def mixed(claims: Sequence[Labelled], mix: Mapping[str, int], seed: int) -> list[Labelled]:
    by_set: dict[str, list[Labelled]] = {}
    for claim in claims:
        by_set.setdefault(set_name(claim), []).append(claim)
    if unknown := [name for name in mix if name not in by_set]:
        raise FeverError(
            f"No claim is of the set {unknown[0]!r}. In --mix, use {', '.join(sorted(by_set))}."
        )
    return [claim for name, count in mix.items() for claim in balanced(by_set[name], count, seed)]

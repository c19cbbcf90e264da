"""A balanced, seeded draw of training claims."""

import random
from collections.abc import Sequence
from itertools import zip_longest

from fever_pipeline.core.records import LABELS
from fever_pipeline.scoring.gold import Gold


def balanced(claims: Sequence[Gold], limit: int | None, seed: int) -> list[Gold]:
    """Take the labels in turn, as long as each lasts. A larger limit extends a smaller one."""
    if limit is None:
        return list(claims)
    shuffled = random.Random(seed).sample(claims, len(claims))
    by_label = [[gold for gold in shuffled if gold.label is label] for label in LABELS]
    return [gold for turn in zip_longest(*by_label) for gold in turn if gold][:limit]

"""From the rows of the training files to the claims of one pass."""

from collections.abc import Mapping, Sequence

from fever_pipeline.training.datasets import Case, Labelled
from fever_pipeline.training.invented.statements import INVENTED_SET, invented_cases
from fever_pipeline.training.sampling import balanced, mixed
from fever_pipeline.training.twins import Twins


def drawn(
    rows: Sequence[Labelled], mix: Mapping[str, int], limit: int | None, seed: int
) -> list[Labelled]:
    """Twins are looked for among all the rows, and not only those drawn."""
    twins = Twins([row for row in rows if isinstance(row, Case)])
    pool = [*rows, *invented_cases(mix.get(INVENTED_SET, 0), seed)]
    chosen = balanced(mixed(pool, mix, seed) if mix else pool, limit, seed)
    return [
        twins.marked(row) if isinstance(row, Case) and row.set_name != INVENTED_SET else row
        for row in chosen
    ]

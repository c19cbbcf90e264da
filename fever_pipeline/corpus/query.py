"""A claim, with where its evidence is to come from."""

from pathlib import Path
from typing import NamedTuple

from fever_pipeline.core.records import Claim, Sentence
from fever_pipeline.corpus.context import ContextPages


class Query(NamedTuple):
    """From its `context`, or else from the corpus, but never from `own_file`, in which the claim
    itself stands. `evidence` is set once it has been selected from the context."""

    claim: Claim
    context: ContextPages | None = None
    own_file: Path | None = None
    evidence: tuple[Sentence, ...] | None = None

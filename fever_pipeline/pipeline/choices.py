"""What a user chose: the corpus, the stages, and where they run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from fever_pipeline.corpus.wiki.settings import Wiki
from fever_pipeline.pipeline.plug_ins import runs_users_code
from fever_pipeline.pipeline.verifiers import VerifierOptions


@dataclass(frozen=True)
class Choices:
    """The arguments of `Pipeline`."""

    index: str | Path | None = None
    wiki: str | Wiki | None = None
    retriever: Any = "linker"
    selector: Any = "bert"
    verifier: Any = "hgrga"
    preset: str = "default"
    device: str = "auto"
    runtime: str = "int8"
    cache: bool = True
    cache_contexts: bool = False
    second_look: Any = None
    verifier_model: str | None = None
    verifier_labels: Sequence[str] = ()
    second_look_model: str | None = None

    @property
    def options(self) -> VerifierOptions:
        return VerifierOptions(self.verifier_model, self.verifier_labels)

    @property
    def second_options(self) -> VerifierOptions:
        return VerifierOptions(self.second_look_model or self.verifier_model, self.verifier_labels)

    @property
    def runs_users_code(self) -> bool:
        return runs_users_code(self.retriever, self.selector, self.verifier, self.second_look or "")

"""The verifier stage. It loads nothing heavy until there is a claim to judge."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Claim, Sentence, Verdict
from fever_pipeline.models.folder import CONFIG, ModelFolder
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.verification.pairwise_input import Graph, graphs
from fever_pipeline.verification.settings import Architecture, Reading

if TYPE_CHECKING:
    from fever_pipeline.verification.pairwise_model import Judge

RANKER_FOLDER = "ranker"


class HgrgaVerifier:
    def __init__(self, model: ModelFolder, runtime: Runtime) -> None:
        self._model = model
        self._runtime = runtime
        try:
            self._reading = Reading(**model.config["reading"])
            self._architecture = Architecture(**model.config["architecture"])
        except (KeyError, TypeError) as error:
            raise FeverError(f"{model.path / CONFIG} is damaged ({error}). Restore it.") from error
        self._ranker = None
        if self._reading.pairs:
            self._ranker = Ranker.shared(
                ModelFolder.open(model.path / RANKER_FOLDER, "selector"), runtime
            )
        ranker = self._ranker.fingerprint if self._ranker else None
        self.fingerprint = digest("hgrga", 1, model.fingerprint, ranker, runtime.fingerprint)

    def load(self) -> None:
        self.verify([Claim(0, "A claim.")], [[Sentence("", 0, "A sentence.")]])

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        return self._judge.verdicts(self._graphs(claims, evidence))

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        from fever_pipeline.verification.explanation import explained_verdicts

        return explained_verdicts(
            self._judge, self._graphs(claims, evidence), list(map(len, evidence))
        )

    def _graphs(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Graph]:
        ranked = graphs([claim.text for claim in claims], evidence, self._ranker)
        return [graph.as_read(self._reading) for graph in ranked]

    @cached_property
    def _judge(self) -> "Judge":
        from fever_pipeline.verification.pairwise_model import Judge

        return Judge(self._model, self._reading, self._architecture, self._runtime)

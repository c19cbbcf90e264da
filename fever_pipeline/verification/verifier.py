"""The verifier stage. It loads nothing heavy until there is a claim to judge."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim, Sentence, Verdict
from fever_pipeline.models.folder import RANKER_FOLDER, SHIPPED_SELECTOR, ModelFolder
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import EncoderSpec
from fever_pipeline.verification.graph import Graph, GraphInput
from fever_pipeline.verification.joint_input import JointInput
from fever_pipeline.verification.pairwise_input import PairwiseInput
from fever_pipeline.verification.settings import InputSettings, stored_settings

if TYPE_CHECKING:
    from fever_pipeline.verification.model import VerifierModel


def graph_input(settings: InputSettings, spec: EncoderSpec, ranker: Ranker) -> GraphInput:
    if settings.joint:
        return JointInput(settings, spec, ranker)
    return PairwiseInput(settings, ranker if settings.pairs else None)


def ranker_model(verifier: ModelFolder) -> ModelFolder:
    """A pairwise verifier learnt from one ranker's scores, and keeps a copy of it."""
    has_own = stored_settings(verifier)[0].pairs
    return ModelFolder.open(
        verifier.path / RANKER_FOLDER if has_own else SHIPPED_SELECTOR, "selector"
    )


class HgrgaVerifier:
    def __init__(self, model: ModelFolder, runtime: Runtime) -> None:
        self._folder = model
        self._runtime = runtime
        self._settings, _ = stored_settings(model)
        ranker = Ranker.shared(ranker_model(model), runtime)
        self._input = graph_input(self._settings, model.encoder, ranker)
        ranks = ranker.fingerprint if self._settings.pairs or self._settings.joint else None
        self.fingerprint = digest("hgrga", 1, model.fingerprint, ranks, runtime.fingerprint)

    def load(self) -> None:
        self.verify([Claim(0, "A claim.")], [[Sentence("", 0, "A sentence.")]])

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        graphs = self._input.graphs([claim.text for claim in claims], evidence)
        return list(map(self._in_given_order, self._model.verdicts(graphs), graphs, evidence))

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        from fever_pipeline.verification.explanation import explained_verdicts

        graphs = self._input.graphs([claim.text for claim in claims], evidence)
        verdicts = explained_verdicts(self._model, graphs, list(map(len, evidence)))
        return list(map(self._in_given_order, verdicts, graphs, evidence))

    def _in_given_order(self, verdict: Verdict, graph: Graph, given: Sequence[Sentence]) -> Verdict:
        """A repeated sentence decides as much as its twin, and one that was not read, nothing."""
        if not self._settings.joint:
            return verdict
        read = dict(zip((s.titled_text for s in graph.sentences), verdict.deciding, strict=True))
        return replace(verdict, deciding=tuple(read.get(s.titled_text, 0.0) for s in given))

    @cached_property
    def _model(self) -> "VerifierModel":
        from fever_pipeline.verification.model import VerifierModel

        return VerifierModel(self._folder, self._input, self._runtime)

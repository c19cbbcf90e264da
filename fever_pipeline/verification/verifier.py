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
from fever_pipeline.models.spec import Encoder, EncoderSpec
from fever_pipeline.verification.graph import Graph, GraphInput
from fever_pipeline.verification.joint_input import JointInput
from fever_pipeline.verification.label_shift import NO_SHIFT, LabelShift
from fever_pipeline.verification.pairwise_input import PairwiseInput
from fever_pipeline.verification.settings import InputSettings, stored_settings
from fever_pipeline.verification.verdicts import with_empty_graphs

if TYPE_CHECKING:
    from fever_pipeline.verification.array_head import ArrayHead
    from fever_pipeline.verification.model import VerifierModel


def graph_input(
    settings: InputSettings, spec: EncoderSpec, ranker: Ranker, context_tokens: int | None = None
) -> GraphInput:
    if settings.joint:
        return JointInput(settings, spec, ranker, context_tokens)
    return PairwiseInput(settings, ranker if settings.pairs else None)


def ranker_model(verifier: ModelFolder) -> ModelFolder:
    """A pairwise verifier learnt from one ranker's scores, and keeps a copy of it."""
    has_own = stored_settings(verifier)[0].pairs
    return ModelFolder.open(
        verifier.path / RANKER_FOLDER if has_own else SHIPPED_SELECTOR, "selector"
    )


class HgrgaVerifier:
    """A `margin` takes the place of the one in the model's `InputSettings`, and a `selector`
    that of its `ranker_model`."""

    def __init__(
        self,
        model: ModelFolder,
        runtime: Runtime,
        margin: float | None = None,
        shift: LabelShift = NO_SHIFT,
        selector: ModelFolder | None = None,
        context_tokens: int | None = None,
    ) -> None:
        self._folder = model
        self._runtime = runtime
        self._shift = shift
        self._settings, self._architecture = stored_settings(model)
        if margin is not None:
            self._settings = replace(self._settings, margin=margin)
        ranker = Ranker.shared(selector or ranker_model(model), runtime)
        self._input = graph_input(self._settings, model.encoder, ranker, context_tokens)
        ranks = ranker.fingerprint if self._settings.pairs or self._settings.joint else None
        parts = model.fingerprint, ranks, runtime.fingerprint, margin
        # Without these, verdicts that an earlier release cached still hold.
        optional = [each for each in (shift, context_tokens) if each not in (NO_SHIFT, None)]
        self.fingerprint = digest("hgrga", 2, *parts, *optional)

    def load(self) -> None:
        self.verify([Claim(0, "A claim.")], [[Sentence("", 0, "A sentence.")]])

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        graphs = self._input.graphs([claim.text for claim in claims], evidence)
        return list(map(self._in_given_order, self._verdicts(graphs), graphs, evidence))

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        from fever_pipeline.verification.explanation import explained_verdicts

        graphs = self._input.graphs([claim.text for claim in claims], evidence)
        verdicts = explained_verdicts(self._model, graphs, list(map(len, evidence)))
        return list(map(self._in_given_order, verdicts, graphs, evidence))

    def _verdicts(self, graphs: Sequence[Graph]) -> list[Verdict]:
        if self._array_head is None:
            return self._model.verdicts(graphs)
        inputs = [each for g in graphs if g.sentences for each in self._input.inputs(g)]
        encoded = self._input.encode(self._encoder, inputs)
        try:
            verdicts = with_empty_graphs(graphs, map(self._array_head.verdict, encoded))
        except (KeyError, ValueError) as error:
            raise self._folder.mismatch() from error
        return list(map(self._shift.applied, verdicts, graphs))

    def _in_given_order(self, verdict: Verdict, graph: Graph, given: Sequence[Sentence]) -> Verdict:
        """A repeated sentence decides as much as its twin, and one that was not read, nothing."""
        if not self._settings.joint:
            return verdict
        read = dict(zip((s.titled_text for s in graph.sentences), verdict.deciding, strict=True))
        return replace(verdict, deciding=tuple(read.get(s.titled_text, 0.0) for s in given))

    @cached_property
    def _encoder(self) -> Encoder:
        model = self._folder
        return self._runtime.load(model.encoder, model.encoder_changes(), self._settings.joint)

    @cached_property
    def _array_head(self) -> "ArrayHead | None":
        from fever_pipeline.verification.array_head import ArrayHead, runs_without_torch

        is_usual = self._settings.joint and runs_without_torch(self._architecture)
        return ArrayHead(self._folder.head(), self._architecture) if is_usual else None

    @cached_property
    def _model(self) -> "VerifierModel":
        from fever_pipeline.verification.model import VerifierModel

        return VerifierModel(self._folder, self._input, self._encoder, self._runtime, self._shift)

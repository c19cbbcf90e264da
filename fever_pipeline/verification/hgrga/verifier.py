"""HGRGA on the evidence given. It loads nothing heavy until there is a claim to judge."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim, Sentence, Verdict
from fever_pipeline.models.encoder import Encoder
from fever_pipeline.models.folder import RANKER_FOLDER, SHIPPED_SELECTOR, ModelFolder
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import EncoderSpec
from fever_pipeline.verification.hgrga.graph import Graph, GraphInput, with_empty_graphs
from fever_pipeline.verification.hgrga.joint_input import JointInput
from fever_pipeline.verification.hgrga.pairwise_input import PairwiseInput
from fever_pipeline.verification.hgrga.settings import InputSettings, stored_settings
from fever_pipeline.verification.protocols import Room
from fever_pipeline.verification.verdicts import for_given

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from fever_pipeline.verification.hgrga.array_head import ArrayHead
    from fever_pipeline.verification.hgrga.marking import Marker
    from fever_pipeline.verification.hgrga.model import VerifierModel


def graph_input(
    settings: InputSettings, spec: EncoderSpec, ranker: Ranker, with_tokens: bool
) -> GraphInput:
    if settings.joint:
        return JointInput(settings, spec, with_tokens)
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
        self._settings, self._architecture = stored_settings(model)
        ranker = Ranker.shared(ranker_model(model), runtime)
        self._input = graph_input(self._settings, model.encoder, ranker, self._settings.settings)
        ranks = ranker.fingerprint if self._settings.pairs else None
        self.fingerprint = digest("hgrga", 4, model.fingerprint, ranks, runtime.fingerprint)

    @property
    def room(self) -> Room | None:
        """None if it reads each sentence apart, and picks them itself."""
        return self._input if isinstance(self._input, JointInput) else None

    def load(self) -> None:
        self.verify([Claim(0, "A claim.")], [[Sentence("", 0, "A sentence.")]])

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        graphs = self._input.graphs(claims, evidence)
        verdicts = self._verdicts(graphs)
        return list(map(for_given, verdicts, (each.sentences for each in graphs), evidence))

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        from fever_pipeline.verification.hgrga.explanation import explained

        graphs = self._input.graphs(claims, evidence)
        verdicts = explained(self._model, graphs, self._verdicts(graphs))
        return list(map(for_given, verdicts, (each.sentences for each in graphs), evidence))

    def _verdicts(self, graphs: Sequence[Graph]) -> list[Verdict]:
        if not (readable := [graph for graph in graphs if graph.sentences]):
            return with_empty_graphs(graphs, [])
        if not isinstance(self._input, JointInput):
            return self._model.verdicts(graphs)
        layouts = list(map(self._input.layout, readable))
        sequences = [each.sequence for each in layouts]
        if not (marker := self._marker):
            verdicts = self._of_nodes(readable, self._encoder.encode_nodes(sequences))
            return with_empty_graphs(graphs, verdicts)
        nodes, scores = zip(*self._encoder.encode_scored(sequences, marker.weight), strict=True)
        tokens = (each.tokens for each in layouts)
        marked = map(marker.marked, self._of_nodes(readable, nodes), readable, tokens, scores)
        return with_empty_graphs(graphs, marked)

    def _of_nodes(
        self, graphs: Sequence[Graph], encoded: Sequence["NDArray[Any]"]
    ) -> list[Verdict]:
        if self._array_head is None:
            inputs = [each for graph in graphs for each in self._input.inputs(graph)]
            return self._model.verdicts(graphs, self._model.as_vectors(inputs, encoded))
        try:
            return self._array_head.verdicts(encoded)
        except (KeyError, ValueError) as error:
            raise self._folder.mismatch() from error

    @cached_property
    def _encoder(self) -> Encoder:
        model = self._folder
        return self._runtime.load(model.encoder, model.encoder_changes(), self._settings.joint)

    @cached_property
    def _array_head(self) -> "ArrayHead | None":
        from fever_pipeline.verification.hgrga.array_head import ArrayHead, runs_without_torch

        is_usual = runs_without_torch(self._architecture)
        return ArrayHead(self._folder.head(), self._architecture) if is_usual else None

    @cached_property
    def _marker(self) -> "Marker | None":
        from fever_pipeline.verification.hgrga.marking import Marker

        try:
            return Marker(self._folder.head()) if self._settings.settings else None
        except KeyError as error:
            raise self._folder.mismatch() from error

    @cached_property
    def _model(self) -> "VerifierModel":
        from fever_pipeline.verification.hgrga.model import VerifierModel

        return VerifierModel(self._folder, self._input, self._encoder, self._runtime)

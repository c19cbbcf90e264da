"""`fever train verifier`: HGRGA over a frozen encoder's features, or end to end."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from fever_pipeline.core.batching import batched
from fever_pipeline.core.digest import digest
from fever_pipeline.models.folder import (
    CALIBRATION,
    CONFIG,
    MODEL_FORMAT,
    RANKER_FOLDER,
    WEIGHTS,
    ModelFolder,
    Tensors,
    save_model,
)
from fever_pipeline.models.own_classifier import own_classifier
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import EncoderSpec
from fever_pipeline.models.torch_encoder import TorchEncoder
from fever_pipeline.training.calibration import calibrate
from fever_pipeline.training.checkpoint import CHECKPOINT
from fever_pipeline.training.features import features
from fever_pipeline.training.loop import fit
from fever_pipeline.training.recipes import VerifierRecipe
from fever_pipeline.training.tuning import (
    encoder_changes,
    freeze_in_bf16,
    keeping,
    make_trainable,
    stacked_changes,
)
from fever_pipeline.training.verifier_examples import Example, marked_tokens, targets
from fever_pipeline.verification.hgrga.graph import Graph, GraphInput
from fever_pipeline.verification.hgrga.heads import new_head
from fever_pipeline.verification.hgrga.joint_input import EVIDENCE_TOKENS, JointInput
from fever_pipeline.verification.hgrga.model import (
    Vectors,
    load_head,
    node_rows,
    pad_nodes,
    unique_inputs,
)
from fever_pipeline.verification.hgrga.verifier import graph_input

_EVALUATION_BATCH = 32


@dataclass(frozen=True)
class Start:
    """What a run starts from: a recipe, a ranker, and perhaps a trained verifier to go on with."""

    recipe: VerifierRecipe
    ranker: ModelFolder
    runtime: Runtime
    init: ModelFolder | None = None

    @cached_property
    def spec(self) -> EncoderSpec:
        is_joint = self.recipe.reading.joint
        room: dict[str, Any] = {"evidence_tokens": EVIDENCE_TOKENS} if is_joint else {}
        if self.init and self.init.encoder.name == self.recipe.encoder:
            return replace(self.init.encoder, **room)
        return EncoderSpec.pinned(self.recipe.encoder, **room)

    @property
    def calibration(self) -> Path | None:
        """That of the verifier to go on with, which the new one keeps."""
        stored = self.init.path / CALIBRATION if self.init else None
        return stored if stored and stored.is_file() else None

    @cached_property
    def changes(self) -> Tensors:
        is_same = self.init and self.init.encoder.name == self.recipe.encoder
        return self.init.encoder_changes() if self.init and is_same else {}

    @cached_property
    def input(self) -> GraphInput:
        """A frozen encoder's token states are too many to keep, so its marks are not trained."""
        reading, ranker = self.recipe.reading, Ranker.shared(self.ranker, self.runtime)
        return graph_input(reading, self.spec, ranker, reading.settings and self.recipe.fine_tune)

    def encoder(
        self, examples: Sequence[Example], accelerator: Accelerator
    ) -> TorchEncoder | Vectors:
        """An encoder to fine-tune, or a frozen one's vectors for these examples."""
        if self.recipe.fine_tune:
            torch.manual_seed(self.recipe.schedule.seed)
            encoder = TorchEncoder(self.spec, self.changes)
            make_trainable(encoder, self.recipe.adapter_rank, self.recipe.top_layers)
            if accelerator.mixed_precision == "bf16":
                freeze_in_bf16(encoder)
            return encoder
        inputs = unique_inputs([each.graph for each in examples], self.input)
        with accelerator.main_process_first():
            shown = accelerator.is_main_process
            return features(inputs, self.input, self.spec, self.changes, self.runtime, shown)


class TrainableVerifier(nn.Module):
    """The head, over an encoder that trains with it or over vectors made beforehand.

    With `new_head_only`, the verifier that the run starts from gives its encoder but not its head.
    """

    def __init__(
        self, start: Start, encoder: TorchEncoder | Vectors, new_head_only: bool = False
    ) -> None:
        super().__init__()
        self._recipe = recipe = start.recipe
        self._input = start.input
        self.encoder = encoder
        is_live = isinstance(encoder, TorchEncoder)
        width = (
            encoder.width
            if isinstance(encoder, TorchEncoder)
            else next(iter(encoder.values())).shape[1]
        )
        torch.manual_seed(recipe.schedule.seed)
        self.head = new_head(width, recipe.reading, recipe.architecture)
        if start.init and not new_head_only:
            load_head(self.head, start.init)
        elif recipe.reading.joint:
            layers = {name: torch.from_numpy(v) for name, v in own_classifier(start.spec).items()}
            self.head.load_state_dict(layers, strict=False)
        is_packed = isinstance(encoder, TorchEncoder) and encoder.packs_sequences
        self._is_padded = not (is_packed and start.runtime.torch_device() == "cpu")
        self._has_lengths = is_live and recipe.reading.joint
        self._marks_words = is_live and recipe.reading.settings
        # A stored calibration was fitted to this head's scale, on more rows than most dev sets
        # have.
        self._keeps_scale = bool(start.calibration) and not new_head_only
        self._rows: dict[int, tuple[Graph, Tensor]] = {}

    def forward(self, batch: Sequence[Example]) -> Tensor:
        vectors = self._vectors(batch)
        loss = self.head.loss(*self._nodes(batch, vectors), targets(batch, self.head.bias.device))
        if isinstance(self._input, JointInput) and self._marks_words:
            for each in batch:
                sequence, tokens = self._input.layout(each.graph)
                states = vectors[sequence][-len(tokens) :]
                marked = marked_tokens(each, tokens).to(states.device)
                loss = loss + self.head.marking_loss(states, marked) / len(batch)
        return loss

    def learn(
        self,
        train: Sequence[Example],
        dev: Sequence[Example],
        accelerator: Accelerator,
        out: Path | None = None,
        run_id: str = "",
    ) -> float:
        """Train, calibrate the best weights on `dev`, and return their accuracy there."""
        measured: list[float] = []

        def accuracy() -> float:
            measured.append(self._calibrated_accuracy(self.scores(dev, accelerator), dev))
            return measured[-1]

        lengths = [self._length(each.graph) for each in train] if self._has_lengths else None
        schedule, kept = self._recipe.schedule, self._recipe.keep
        with keeping(kept, self):
            history = fit(
                self, train, accuracy, schedule, accelerator, out, run_id, lengths, self._is_padded
            )
        is_calibrated = measured and not history.checks_since_best and kept == 1
        return measured[-1] if is_calibrated else accuracy()

    @torch.no_grad()
    def scores(self, examples: Sequence[Example], accelerator: Accelerator) -> Tensor:
        scores = []
        for batch in batched(examples, _EVALUATION_BATCH):
            with accelerator.autocast():
                nodes = self._nodes(batch, self._vectors(batch))
            scores.append(self.head(*nodes).scores)
        return torch.cat(scores)

    def _calibrated_accuracy(self, scores: Tensor, dev: Sequence[Example]) -> float:
        allowed = targets(dev, self.head.bias.device).allowed
        if not self._keeps_scale:
            calibrate(self.head, scores, allowed, self._recipe.shift_labels)
        said = self.head.probabilities(scores).argmax(-1, keepdim=True)
        return float(allowed.gather(1, said).float().mean())

    def _length(self, graph: Graph) -> int:
        return sum(len(getattr(each, "ids", ())) for each in self._input.inputs(graph))

    def _vectors(self, batch: Sequence[Example]) -> Vectors:
        if not isinstance(self.encoder, TorchEncoder):
            return self.encoder
        inputs = unique_inputs([each.graph for each in batch], self._input)
        return dict(zip(inputs, self._input.encode_to_train(self.encoder, inputs), strict=True))

    def _nodes(self, batch: Sequence[Example], vectors: Vectors) -> tuple[Tensor, Tensor]:
        graphs = [each.graph for each in batch]
        if isinstance(self.encoder, TorchEncoder):
            return pad_nodes([node_rows(graph, self._input, vectors).float() for graph in graphs])
        for graph in graphs:
            if id(graph) not in self._rows:
                self._rows[id(graph)] = graph, node_rows(graph, self._input, vectors)
        nodes, mask = pad_nodes([self._rows[id(graph)][1] for graph in graphs])
        return nodes.to(self.head.bias.device), mask.to(self.head.bias.device)


def train_verifier(
    train: Sequence[Example],
    dev: Sequence[Example],
    start: Start,
    accelerator: Accelerator,
    out: Path,
) -> float:
    """Train, calibrate, write the model folder, and return the dev accuracy."""
    recipe = start.recipe
    model = TrainableVerifier(start, start.encoder([*train, *dev], accelerator))
    data = [
        (
            each.graph.setting,
            each.graph.claim,
            [s.titled_text for s in each.graph.sentences],
            repr(each[2:]),
        )
        for each in (*train, *dev)
    ]
    run_id = digest(asdict(recipe), data, start.init and start.init.fingerprint)
    accuracy = model.learn(train, dev, accelerator, out, run_id)
    if accelerator.is_main_process:
        training = asdict(recipe) | {"examples": len(train), "dev_accuracy": round(accuracy, 4)}
        config = {key: training.pop(key) for key in ("reading", "architecture")}
        if recipe.reading.pairs:
            # A copy, so that the head keeps the scores that it learned from.
            (out / RANKER_FOLDER).mkdir(exist_ok=True)
            for name in (WEIGHTS, CONFIG):
                shutil.copyfile(start.ranker.path / name, out / RANKER_FOLDER / name)
        head = {f"head.{name}": v.cpu().numpy() for name, v in model.head.state_dict().items()}
        trained = encoder_changes(model.encoder) if isinstance(model.encoder, TorchEncoder) else {}
        tensors = {**head, **stacked_changes(start.changes, trained)}
        config = {"encoder": asdict(start.spec), **config, "training": training}
        if start.calibration:
            shutil.copyfile(start.calibration, out / CALIBRATION)
        save_model(out, "verifier", config, tensors, MODEL_FORMAT)
        (out / CHECKPOINT).unlink()
    return accuracy

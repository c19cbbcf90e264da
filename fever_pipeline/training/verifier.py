"""`fever train verifier`: HGRGA over a frozen encoder's features, or end to end."""

import shutil
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from fever_pipeline.core.batching import batched
from fever_pipeline.core.digest import digest
from fever_pipeline.models.folder import (
    CONFIG,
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
    make_trainable,
    stacked_changes,
)
from fever_pipeline.training.verifier_examples import Example, targets
from fever_pipeline.verification.graph import Graph, GraphInput
from fever_pipeline.verification.heads import new_head
from fever_pipeline.verification.joint_input import EVIDENCE_TOKENS
from fever_pipeline.verification.model import (
    Vectors,
    load_head,
    node_rows,
    pad_nodes,
    unique_inputs,
)
from fever_pipeline.verification.verifier import graph_input

_EVALUATION_BATCH = 128


@dataclass(frozen=True)
class Start:
    """What a run starts from: a recipe, a ranker, and perhaps a trained verifier to go on with."""

    recipe: VerifierRecipe
    ranker: ModelFolder
    runtime: Runtime
    init: ModelFolder | None = None

    @cached_property
    def spec(self) -> EncoderSpec:
        if self.init and self.init.encoder.name == self.recipe.encoder:
            return self.init.encoder
        room = {"evidence_tokens": EVIDENCE_TOKENS} if self.recipe.reading.joint else {}
        return EncoderSpec.pinned(self.recipe.encoder, **room)

    @cached_property
    def changes(self) -> Tensors:
        return self.init.encoder_changes() if self.init and self.spec is self.init.encoder else {}

    @cached_property
    def input(self) -> GraphInput:
        return graph_input(self.recipe.reading, self.spec, Ranker.shared(self.ranker, self.runtime))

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
        self._groups_by_length = is_live and recipe.reading.joint
        self._rows: dict[int, tuple[Graph, Tensor]] = {}

    def forward(self, batch: Sequence[Example]) -> Tensor:
        return self.head.loss(*self._nodes(batch), targets(batch, self.head.bias.device))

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

        lengths = [self._length(each.graph) for each in train] if self._groups_by_length else None
        history = fit(
            self, train, accuracy, self._recipe.schedule, accelerator, out, run_id, lengths
        )
        is_calibrated = measured and not history.checks_since_best
        return measured[-1] if is_calibrated else accuracy()

    @torch.no_grad()
    def scores(self, examples: Sequence[Example], accelerator: Accelerator) -> Tensor:
        scores = []
        for batch in batched(examples, _EVALUATION_BATCH):
            with accelerator.autocast():
                nodes = self._nodes(batch)
            scores.append(self.head(*nodes).scores)
        return torch.cat(scores)

    def _calibrated_accuracy(self, scores: Tensor, dev: Sequence[Example]) -> float:
        allowed = targets(dev, self.head.bias.device).allowed
        calibrate(self.head, scores, allowed, self._recipe.shift_labels)
        said = self.head.probabilities(scores).argmax(-1, keepdim=True)
        return float(allowed.gather(1, said).float().mean())

    def _length(self, graph: Graph) -> int:
        return sum(len(getattr(each, "ids", ())) for each in self._input.inputs(graph))

    def _nodes(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        graphs = [each.graph for each in batch]
        if isinstance(self.encoder, TorchEncoder):
            inputs = unique_inputs(graphs, self._input)
            vectors = dict(
                zip(inputs, self._input.encode_to_train(self.encoder, inputs), strict=True)
            )
            return pad_nodes([node_rows(graph, self._input, vectors).float() for graph in graphs])
        for graph in graphs:
            if id(graph) not in self._rows:
                self._rows[id(graph)] = graph, node_rows(graph, self._input, self.encoder)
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
        (each.graph.claim, [s.titled_text for s in each.graph.sentences], *each[1:])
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
        save_model(out, "verifier", config, tensors, version=2)
        (out / CHECKPOINT).unlink()
    return accuracy

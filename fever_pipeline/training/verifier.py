"""`fever train verifier`: HGRGA over a frozen encoder's features, or end to end."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import LABELS
from fever_pipeline.models.folder import CONFIG, WEIGHTS, ModelFolder, save_model
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import EncoderSpec, Pair
from fever_pipeline.models.torch_encoder import TorchEncoder
from fever_pipeline.training.calibration import calibrate
from fever_pipeline.training.checkpoint import CHECKPOINT
from fever_pipeline.training.features import features
from fever_pipeline.training.loop import fit
from fever_pipeline.training.recipes import VerifierRecipe
from fever_pipeline.training.tuning import encoder_changes, make_trainable
from fever_pipeline.training.verifier_examples import Example
from fever_pipeline.verification.pairwise_input import Graph
from fever_pipeline.verification.pairwise_model import (
    load_head,
    new_head,
    node_rows,
    pad_nodes,
    unique_pairs,
)
from fever_pipeline.verification.verifier import RANKER_FOLDER

_EVALUATION_BATCH = 128


class TrainableVerifier(nn.Module):
    """The head, over an encoder that trains with it or over vectors made beforehand."""

    def __init__(
        self, recipe: VerifierRecipe, source: TorchEncoder | Mapping[Pair, Tensor]
    ) -> None:
        super().__init__()
        self._recipe = recipe
        self.source = source
        width = (
            source.width if isinstance(source, TorchEncoder) else len(next(iter(source.values())))
        )
        torch.manual_seed(recipe.schedule.seed)
        self.head = new_head(width, recipe.reading, recipe.architecture)
        self._rows: dict[int, tuple[Graph, Tensor]] = {}

    def forward(self, batch: Sequence[Example]) -> Tensor:
        return self.head.loss(*self._nodes(batch), self.labels(batch))

    def learn(
        self,
        train: Sequence[Example],
        dev: Sequence[Example],
        accelerator: Accelerator,
        out: Path | None = None,
        run_id: str = "",
    ) -> float:
        fit(
            self,
            train,
            lambda: self.calibrated_accuracy(dev),
            self._recipe.schedule,
            accelerator,
            out,
            run_id,
        )
        return self.calibrated_accuracy(dev)

    def labels(self, batch: Sequence[Example]) -> Tensor:
        return torch.tensor(
            [LABELS.index(each.label) for each in batch], device=self.head.bias.device
        )

    @torch.no_grad()
    def scores(self, examples: Sequence[Example]) -> Tensor:
        starts = range(0, len(examples), _EVALUATION_BATCH)
        batches = (examples[start : start + _EVALUATION_BATCH] for start in starts)
        return torch.cat([self.head(*self._nodes(batch)).scores for batch in batches])

    def calibrated_accuracy(self, dev: Sequence[Example]) -> float:
        scores, labels = self.scores(dev), self.labels(dev)
        calibrate(self.head, scores, labels, self._recipe.shift_labels)
        return float((self.head.probabilities(scores).argmax(-1) == labels).float().mean())

    def _nodes(self, batch: Sequence[Example]) -> tuple[Tensor, Tensor]:
        graphs, reading = [each.graph for each in batch], self._recipe.reading
        if isinstance(self.source, TorchEncoder):
            pairs = unique_pairs(graphs, reading)
            vectors = dict(zip(pairs, self.source(pairs), strict=True))
            return pad_nodes([node_rows(graph, reading, vectors) for graph in graphs])
        for graph in graphs:
            if id(graph) not in self._rows:
                self._rows[id(graph)] = graph, node_rows(graph, reading, self.source)
        nodes, mask = pad_nodes([self._rows[id(graph)][1] for graph in graphs])
        return nodes.to(self.head.bias.device), mask.to(self.head.bias.device)


def encoder_spec(recipe: VerifierRecipe) -> EncoderSpec:
    return EncoderSpec.pinned(recipe.encoder)


def node_source(
    examples: Sequence[Example], recipe: VerifierRecipe, runtime: Runtime, accelerator: Accelerator
) -> TorchEncoder | dict[Pair, Tensor]:
    """A fresh encoder to fine-tune, or a frozen one's vectors for these examples."""
    if recipe.fine_tune:
        torch.manual_seed(recipe.schedule.seed)
        encoder = TorchEncoder(encoder_spec(recipe), {})
        make_trainable(encoder, recipe.adapter_rank, recipe.top_layers)
        return encoder
    pairs = unique_pairs([each.graph for each in examples], recipe.reading)
    with accelerator.main_process_first():
        return features(pairs, encoder_spec(recipe), runtime, accelerator.is_main_process)


def train_verifier(
    train: Sequence[Example],
    dev: Sequence[Example],
    recipe: VerifierRecipe,
    ranker: ModelFolder | None,
    runtime: Runtime,
    accelerator: Accelerator,
    out: Path,
    first_head: ModelFolder | None = None,
) -> float:
    """Train, calibrate, write the model folder, and return the dev accuracy."""
    model = TrainableVerifier(recipe, node_source([*train, *dev], recipe, runtime, accelerator))
    if first_head:
        load_head(model.head, first_head)
    data = [(each.graph.pairs(recipe.reading), each.label) for each in (*train, *dev)]
    run_id = digest(asdict(recipe), data, first_head and first_head.fingerprint)
    accuracy = model.learn(train, dev, accelerator, out, run_id)
    if accelerator.is_main_process:
        training = asdict(recipe) | {"examples": len(train), "dev_accuracy": round(accuracy, 4)}
        config = {key: training.pop(key) for key in ("reading", "architecture")}
        _save(
            model,
            {"encoder": asdict(encoder_spec(recipe)), **config, "training": training},
            ranker,
            out,
        )
    return accuracy


def _save(
    model: TrainableVerifier, config: dict[str, Any], ranker: ModelFolder | None, out: Path
) -> None:
    # A copy, so that the head keeps the scores that it learned from when the selector changes.
    if ranker:
        (out / RANKER_FOLDER).mkdir(exist_ok=True)
        for name in (WEIGHTS, CONFIG):
            shutil.copyfile(ranker.path / name, out / RANKER_FOLDER / name)
    tensors = {
        f"head.{name}": value.cpu().numpy() for name, value in model.head.state_dict().items()
    }
    if isinstance(model.source, TorchEncoder):
        tensors |= encoder_changes(model.source)
    save_model(out, "verifier", config, tensors)
    (out / CHECKPOINT).unlink()

"""`fever train selector`: the pairwise hinge loss over a BERT cross-encoder."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import torch
from accelerate import Accelerator
from torch import Tensor, nn

from fever_pipeline.core.batching import batched
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.corpus.index import Index
from fever_pipeline.models.folder import save_model
from fever_pipeline.models.rank_layer import PRETRAINED_SCORE_SCALE, pretrained_rank_layer
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.spec import EncoderSpec
from fever_pipeline.models.torch_encoder import TorchEncoder
from fever_pipeline.training.checkpoint import CHECKPOINT
from fever_pipeline.training.datasets import Labelled
from fever_pipeline.training.loop import fit
from fever_pipeline.training.ranking_examples import Ranking, rankings
from fever_pipeline.training.recipes import SelectorRecipe
from fever_pipeline.training.tuning import encoder_changes, make_trainable

_EVIDENCE_TOKENS = 96
_DEV_NEGATIVES = 4
_TEACHER_WEIGHT = 0.3
_BATCH = 64


def hinge(gold: Tensor, other: Tensor) -> Tensor:
    return torch.relu(1 - (gold - other))


def _pair_losses(scores: Tensor, batch: Sequence[Ranking]) -> tuple[Tensor, Tensor]:
    """Every (gold, other) pair's hinge loss, and whether the two share a query."""
    places = [
        (i, bool(each.gold) and n == 0)
        for i, each in enumerate(batch)
        for n in range(len(each.texts))
    ]
    owners, is_gold = (
        torch.tensor(part, device=scores.device) for part in zip(*places, strict=True)
    )
    losses = hinge(scores[is_gold, None], scores[None, ~is_gold])
    return losses, owners[is_gold, None] == owners[None, ~is_gold]


def _taught(examples: Sequence[Ranking], teacher: Ranker, shown: bool) -> list[Ranking]:
    taught = []
    with progress("teacher", "claim", len(examples), shown) as bar:
        for batch in batched(examples, _BATCH):
            scores = teacher.scores([[(each.query, t) for t in each.texts] for each in batch])
            taught += [e._replace(taught=own) for e, own in zip(batch, scores, strict=True)]
            bar.update(len(batch))
    return taught


class PairwiseRanker(nn.Module):
    def __init__(self, spec: EncoderSpec, recipe: SelectorRecipe) -> None:
        super().__init__()
        self.encoder = TorchEncoder(spec, {})
        make_trainable(self.encoder, recipe.adapter_rank, top_layers=None)
        width = self.encoder.width
        self.head = nn.Sequential(
            OrderedDict(dense=nn.Linear(width, width), tanh=nn.Tanh(), output=nn.Linear(width, 1))
        )
        if layer := pretrained_rank_layer(spec):
            scale = {"dense": 1.0, "output": PRETRAINED_SCORE_SCALE}
            self.head.load_state_dict(
                {name: torch.from_numpy(v) * scale[name.split(".")[0]] for name, v in layer.items()}
            )
            self.head.get_submodule("dense").requires_grad_(not recipe.adapter_rank)
        self._across_claims = recipe.across_claims

    def scores(self, batch: Sequence[Ranking]) -> Tensor:
        pairs = [(each.query, text) for each in batch for text in each.texts]
        scores: Tensor = self.head(self.encoder(pairs))[:, 0].float()
        return scores

    def forward(self, batch: Sequence[Ranking]) -> Tensor:
        scores = self.scores(batch)
        losses, same_query = _pair_losses(scores, batch)
        within = losses[same_query].sum() / same_query.sum().clamp(min=1)
        loss = within + self._across_claims * losses.sum() / max(losses.numel(), 1)
        if taught := [score for each in batch for score in each.taught]:
            loss += _TEACHER_WEIGHT * nn.functional.mse_loss(scores, scores.new_tensor(taught))
        return loss

    def accuracy(self, dev: Sequence[Ranking]) -> float:
        """The share of rankings that put the gold sentence first."""
        right = 0
        for batch in batched(dev, _BATCH):
            losses, same_query = _pair_losses(self.scores(batch), batch)
            right += int(((losses * same_query).amax(dim=1) < 1).sum())
        return right / len(dev)


def train_selector(
    train: Sequence[Labelled],
    dev: Sequence[Labelled],
    index: Index,
    recipe: SelectorRecipe,
    accelerator: Accelerator,
    out: Path,
    teacher: Ranker | None = None,
) -> float:
    """Train, write the model folder, and return the best dev accuracy."""
    seed = recipe.schedule.seed
    examples = list(rankings(train, index, recipe.negatives, seed))
    dev_examples = [each for each in rankings(dev, index, _DEV_NEGATIVES, 0) if each.gold]
    if not dev_examples or not any(each.gold for each in examples):
        raise FeverError(
            f"No gold sentence of the training or the dev claims is in {index.folder}. "
            "Pass claims with `evidence`, and the index of the pages that it cites."
        )
    if teacher:
        examples = _taught(examples, teacher, accelerator.is_main_process)
    spec = EncoderSpec.pinned(recipe.encoder, claim_first=True, evidence_tokens=_EVIDENCE_TOKENS)
    torch.manual_seed(seed)
    model = PairwiseRanker(spec, recipe)
    run_id = digest(asdict(recipe), examples, dev_examples)
    history = fit(
        model,
        examples,
        lambda: model.accuracy(dev_examples),
        recipe.schedule,
        accelerator,
        out,
        run_id,
    )
    if accelerator.is_main_process:
        head = {f"head.{name}": v.cpu().numpy() for name, v in model.head.state_dict().items()}
        training = {**asdict(recipe), "claims": len(train), "dev_accuracy": history.best_accuracy}
        config = {"encoder": asdict(spec), "training": training}
        save_model(out, "selector", config, {**head, **encoder_changes(model.encoder)})
        (out / CHECKPOINT).unlink()
    return history.best_accuracy

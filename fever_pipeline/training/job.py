"""One training run's claims, corpus and hardware."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

import torch
from accelerate import Accelerator

from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.core.storage import sole_writer
from fever_pipeline.corpus.demo import demo_index
from fever_pipeline.corpus.index import Index
from fever_pipeline.models.folder import CONFIG, ModelFolder
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline.pipeline import Pipeline
from fever_pipeline.pipeline.stage_builder import is_plug_in, selector_model
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.training.datasets import Labelled
from fever_pipeline.training.recipes import SelectorRecipe, VerifierRecipe
from fever_pipeline.training.selector import train_selector
from fever_pipeline.training.verifier import train_verifier
from fever_pipeline.training.verifier_examples import Case, Example, examples, with_counterexamples

_BATCH = 64
_PRECISIONS = ("auto", "no", "bf16", "fp16")


class Job:
    def __init__(
        self,
        train: Sequence[Labelled],
        dev: Sequence[Labelled],
        index: Path | None,
        device: str,
        precision: str,
    ) -> None:
        if precision not in _PRECISIONS:
            raise FeverError(
                f"There is no precision {precision!r}. Choose from {', '.join(_PRECISIONS)}."
            )
        self.train, self.dev, self._index = train, dev, index
        self.runtime = Runtime(device)
        device = self.runtime.torch_device()
        if precision == "auto":
            precision = (
                "no" if device != "cuda" else "bf16" if torch.cuda.is_bf16_supported() else "fp16"
            )
        self.accelerator = Accelerator(cpu=device == "cpu", mixed_precision=precision)
        self.is_main = bool(self.accelerator.is_main_process)

    def train_selector(self, recipe: SelectorRecipe, out: Path) -> float:
        with self._writing(out):
            index = Index(self._index) if self._index else demo_index()
            return train_selector(self.train, self.dev, index, recipe, self.accelerator, out)

    def train_verifier(
        self, recipe: VerifierRecipe, selector: str, out: Path, init: str | None
    ) -> float:
        with self._writing(out):
            first_head = ModelFolder.open(init, "verifier") if init else None
            train, dev = self.training_examples(recipe, selector)
            ranker = self._ranker_model(recipe, selector)
            return train_verifier(
                train, dev, recipe, ranker, self.runtime, self.accelerator, out, first_head
            )

    def training_examples(
        self, recipe: VerifierRecipe, selector: str
    ) -> tuple[list[Example], list[Example]]:
        cases = self.cases(self.train, recipe, selector)
        cases = with_counterexamples(cases, recipe.counterexamples, recipe.schedule.seed)
        train = self.examples(cases, recipe, selector)
        dev = self.examples(self.cases(self.dev, recipe, selector), recipe, selector)
        if not train or not dev:
            raise FeverError(
                "No evidence was found for these claims. Pass the --index that they are about."
            )
        return train, dev

    def cases(self, claims: Sequence[Gold], recipe: VerifierRecipe, selector: str) -> list[Case]:
        """Evidence is retrieved alike for every label, lest its source give the label away."""
        pipeline = Pipeline(
            self._index, selector=selector, preset=recipe.preset, device=self.runtime.device
        )
        cases: list[Case] = []
        with (
            self.accelerator.main_process_first(),
            progress("evidence", "claim", len(claims), self.is_main) as bar,
        ):
            for batch in batched(claims, _BATCH):
                bare = [gold.claim for gold in batch]
                cases += map(Case, batch, pipeline.select(bare, pipeline.retrieve(bare)))
                bar.update(len(batch))
        return cases

    def examples(
        self, cases: Sequence[Case], recipe: VerifierRecipe, selector: str
    ) -> list[Example]:
        model = self._ranker_model(recipe, selector)
        with self.accelerator.main_process_first():
            return examples(
                cases,
                recipe.reading,
                Ranker.shared(model, self.runtime) if model else None,
                self.is_main,
            )

    def _ranker_model(self, recipe: VerifierRecipe, selector: str) -> ModelFolder | None:
        """The verifier judges relevance with the selector's model, or else the shipped one."""
        if not recipe.reading.pairs:
            return None
        has_folder = selector != "untrained" and not is_plug_in(selector)
        return selector_model(selector if has_folder else "bert")

    @contextmanager
    def _writing(self, out: Path) -> Iterator[None]:
        if (out / CONFIG).exists():
            raise FeverError(
                f"{out} already holds a finished model. Choose another --out, or delete it."
            )
        out.mkdir(parents=True, exist_ok=True)
        with sole_writer(out / ".lock") if self.is_main else nullcontext():
            yield
        self.accelerator.end_training()

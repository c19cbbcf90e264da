"""One training run's claims, corpus and hardware."""

import math
import random
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from importlib import import_module
from itertools import compress
from operator import not_
from pathlib import Path

import torch
from accelerate import Accelerator, InitProcessGroupKwargs

from fever_pipeline.core.batching import batched
from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.core.records import LABELS
from fever_pipeline.core.storage import sole_writer
from fever_pipeline.corpus.demo import demo_index
from fever_pipeline.corpus.index import Index
from fever_pipeline.models.devices import room_for
from fever_pipeline.models.folder import CONFIG, ModelFolder
from fever_pipeline.models.ranker import Ranker
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.pipeline.pipeline import Pipeline
from fever_pipeline.pipeline.plug_ins import is_plug_in
from fever_pipeline.pipeline.stage_builder import selector_model
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.selection.context import ContextSelector
from fever_pipeline.training.cases import best_of_pool, retrieved_case, varied, with_counterexamples
from fever_pipeline.training.datasets import RETRIEVED_SET, Case, Labelled
from fever_pipeline.training.ranking_examples import smallest_group
from fever_pipeline.training.recasting import recast
from fever_pipeline.training.recipes import SelectorRecipe, VerifierRecipe
from fever_pipeline.training.selector import train_selector
from fever_pipeline.training.verifier import Start, train_verifier
from fever_pipeline.training.verifier_examples import Example, examples, with_titles_shuffled
from fever_pipeline.verification.hgrga.verifier import ranker_model

_BATCH = 64
# The other processes wait while the first finds evidence, and NCCL would give up in ten minutes.
_LONGEST_WAIT = timedelta(days=7)
_PRECISIONS = ("auto", "no", "bf16", "fp16")


def _fastest_precision(device: str) -> str:
    if device == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16"
    # Without these instructions, bf16 is slower than float32.
    features = torch.cpu.get_capabilities() if hasattr(torch.cpu, "get_capabilities") else {}
    has_bf16 = features.get("avx512_bf16") or features.get("amx_bf16")
    return "bf16" if device == "cpu" and has_bf16 else "no"


def _from_its_context(case: Case, ranker: Ranker) -> Case:
    if case.context is None:
        return case
    (best_first,) = ContextSelector(case.context, ranker).select([case.claim], [()])
    found = sorted(best_first, key=lambda each: (each.passage or 0, each.start or 0))
    has_words = [bool(case.source_says) and case.source_says in each.text for each in found]
    deciding = has_words if has_words.count(True) == 1 else [None] * len(found)
    return replace(case, evidence=tuple(found), deciding=tuple(deciding), context=None)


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
            precision = _fastest_precision(device)
        if torch.distributed.is_available():
            # Imported later, it would keep the process group for good, as a default argument.
            import_module("torch.distributed.nn")
        waiting = InitProcessGroupKwargs(timeout=_LONGEST_WAIT)
        self.accelerator = Accelerator(
            cpu=device == "cpu", mixed_precision=precision, kwargs_handlers=[waiting]
        )
        self.is_main = bool(self.accelerator.is_main_process)

    def train_selector(
        self, recipe: SelectorRecipe, out: Path, teacher: str | None = None
    ) -> float:
        ranker = Ranker.shared(selector_model(teacher), self.runtime) if teacher else None
        with self._writing(out):
            return train_selector(
                self.train, self.dev, self._corpus, recipe, self.accelerator, out, ranker
            )

    def train_verifier(self, start: Start, selector: str, out: Path, teacher: str | None) -> float:
        with self._writing(out):
            train, dev = self.training_examples(start, selector)
            if teacher:
                train = self._taught(train, teacher, start.recipe)
            return train_verifier(train, dev, start, self.accelerator, out)

    def start(self, recipe: VerifierRecipe, selector: str, init: ModelFolder | None) -> Start:
        """Relevance is judged by the selector's model, or else by the shipped one."""
        has_folder = selector != "untrained" and not is_plug_in(selector)
        ranker = selector_model(selector if has_folder else "bert")
        assert ranker
        if init and recipe.reading.pairs:
            ranker = ranker_model(init)
        return Start(recipe, ranker, self.runtime, init)

    def training_examples(self, start: Start, selector: str) -> tuple[list[Example], list[Example]]:
        recipe, seed = start.recipe, start.recipe.schedule.seed
        cases = self.cases(self.train, start, selector, adds_gold=recipe.reading.joint)
        cases = with_counterexamples(cases, recipe.counterexamples, seed)
        if recipe.reading.joint:
            cases = [varied(case, seed) for case in cases]
        if recipe.reading.settings:
            is_plain = [c.set_name != RETRIEVED_SET and not c.is_from_context for c in cases]
            plain = recast(list(compress(cases, is_plain)), recipe.recast, seed)
            cases = [*compress(cases, map(not_, is_plain)), *plain]
        dev_cases = self.cases(self.dev, start, selector)
        train, dev = (
            [e for e in examples(some, start.input, self.is_main, its_seed) if e.graph.sentences]
            for some, its_seed in ((cases, seed), (dev_cases, None))
        )
        if not train or not dev:
            raise FeverError(
                "No evidence was found for these claims. Pass the --index that they are about."
            )
        if recipe.reading.joint:
            train = [with_titles_shuffled(each, seed) for each in train]
        return train, dev

    def cases(
        self, claims: Sequence[Labelled], start: Start, selector: str, adds_gold: bool = False
    ) -> list[Case]:
        """Evidence is retrieved alike for every label, lest its source give the label away."""
        pipeline = Pipeline(
            self._index, selector=selector, preset=start.recipe.preset, device=self.runtime.device
        )
        ranker = Ranker.shared(start.ranker, self.runtime)
        cases: list[Case] = []
        with (
            self.accelerator.main_process_first(),
            progress("evidence", "claim", len(claims), self.is_main) as bar,
        ):
            for batch in batched(claims, _BATCH):
                bare = [each.claim for each in batch if isinstance(each, Gold)]
                found = iter(pipeline.select(bare, pipeline.retrieve(bare)) if bare else [])
                for each in batch:
                    if isinstance(each, Case):
                        cases.append(self._picked(_from_its_context(each, ranker), ranker))
                        continue
                    draw = random.Random(each.claim.text)
                    group = smallest_group(each, self._corpus, [], draw) if adds_gold else []
                    cases.append(retrieved_case(each, next(found), group))
                bar.update(len(batch))
        return cases

    def finish(self) -> None:
        """Let go of the process group: its threads abort Python if they run while it exits."""
        self.accelerator.free_memory()
        self.accelerator.end_training()

    def _picked(self, case: Case, ranker: Ranker) -> Case:
        if not case.take or len(case.evidence) <= case.take:
            return case
        texts = [sentence.titled_text for sentence in case.evidence]
        key = f"pool:{digest(ranker.fingerprint, case.claim.text, texts, case.take)}"
        (kept,) = self._features.get_or_compute(
            [key], [case], lambda _: [best_of_pool(case, ranker)]
        )
        return case.only(kept)

    def _taught(self, train: list[Example], teacher: str, recipe: VerifierRecipe) -> list[Example]:
        if not recipe.reading.joint:
            raise FeverError("Only a joint verifier learns from a --teacher. Change --recipe.")
        pipeline = Pipeline(verifier=teacher, device=self.runtime.device)
        taught = []
        with (
            self.accelerator.main_process_first(),
            progress("teacher", "claim", len(train), self.is_main) as bar,
        ):
            for batch in batched(train, _BATCH):
                claims = [each.claim for each in batch]
                verdicts = pipeline.verify(claims, [each.graph.sentences for each in batch])
                for each, verdict in zip(batch, verdicts, strict=True):
                    shares = (max(verdict.probabilities[label], 1e-6) for label in LABELS)
                    taught.append(each._replace(teacher=tuple(map(math.log, shares))))
                bar.update(len(batch))
        return taught

    @cached_property
    def _corpus(self) -> Index:
        return Index(self._index) if self._index else demo_index()

    @cached_property
    def _features(self) -> Cache:
        return Cache.at_home("features")

    @contextmanager
    def _writing(self, out: Path) -> Iterator[None]:
        if (out / CONFIG).exists():
            raise FeverError(
                f"{out} already holds a finished model. Choose another --out, or delete it."
            )
        out.mkdir(parents=True, exist_ok=True)
        with (
            sole_writer(out / ".lock") if self.is_main else nullcontext(),
            room_for("this training", "Raise --accumulation"),
        ):
            yield
        self.finish()

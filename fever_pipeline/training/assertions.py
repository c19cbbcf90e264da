"""Trains the small model that says whether a sentence asserts anything.

    python -m fever_pipeline.training.assertions data/assertions.toml LABELLED... --out DIR

The TOML file has sentences of both kinds, with slots. The labelled files give claims, short answers
and titles. Every tenth line of the TOML file is kept for measuring.
"""

import math
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import torch
import typer
from accelerate import Accelerator
from torch import Tensor, nn

from fever_pipeline.answers.assertions import model_input
from fever_pipeline.core.batching import batched
from fever_pipeline.core.records import Claim, Label
from fever_pipeline.corpus.pages import page_title
from fever_pipeline.formats.claim_file import ReadOptions
from fever_pipeline.models.folder import save_model
from fever_pipeline.models.spec import EncoderSpec, Pair
from fever_pipeline.statements.parts import Role
from fever_pipeline.text.normal_forms import terms
from fever_pipeline.training.checkpoint import CHECKPOINT
from fever_pipeline.training.datasets import Case, read_labelled
from fever_pipeline.training.invented.statements import invented_cases
from fever_pipeline.training.loop import fit
from fever_pipeline.training.recipes import SelectorRecipe
from fever_pipeline.training.selector import PairwiseRanker
from fever_pipeline.training.tuning import encoder_changes

_FILLINGS, _CLAIMS, _LOOK_ALIKES, _TITLES = 7, 2200, 900, 450
_LONGEST_CLAIM = 140


class Example(NamedTuple):
    input: Pair
    asserts: bool


class _Classifier(PairwiseRanker):
    def logits(self, batch: Sequence[Example]) -> Tensor:
        logits: Tensor = self.head(self.encoder([each.input for each in batch]))[:, 0]
        return logits

    def forward(self, batch: Sequence[Any]) -> Tensor:
        targets = torch.tensor([0.98 if each.asserts else 0.02 for each in batch])
        return nn.functional.binary_cross_entropy_with_logits(self.logits(batch), targets)

    def accuracy(self, dev: Sequence[Any]) -> float:
        said = [logit > 0 for batch in batched(dev, 64) for logit in self.logits(batch).tolist()]
        return sum(own == each.asserts for own, each in zip(said, dev, strict=True)) / len(dev)


class _Examples:
    def __init__(self, written: dict[str, Any], cases: Sequence[Case]) -> None:
        self._draw = draw = random.Random(0)
        self._written = written
        # A statement that nobody marked may be a refusal, so only wrong ones and claims count.
        usable = [
            case.claim
            for case in cases
            if len(case.claim.text) < _LONGEST_CLAIM
            and (
                not case.context or case.set_name == "replies" or Label.SUPPORTS not in case.labels
            )
        ]
        by_kind = [[c for c in usable if bool(c.setting) is has] for has in (False, True)]
        self._claims: list[Claim] = [c for own in by_kind for c in draw.sample(own, _CLAIMS // 2)]
        self._claims += _most_like(written["asserts_nothing"]["sentence"], usable)
        self._sentences = [claim.text for claim in self._claims if not claim.setting]
        self._questions = [c.setting.question for c in usable if c.setting.question]
        titles = {each.title.split(" > ")[-1] for case in cases for each in case.evidence}
        self._titles = draw.sample(sorted(map(page_title, titles - {""})), _TITLES)

    def written(self, is_dev: bool) -> Iterator[Example]:
        for section in ("asserts_nothing", "asserts"):
            for role, lines in self._written[section].items():
                for number, line in enumerate(lines.strip().splitlines(), 1):
                    times = _FILLINGS * (2 if "{" in line else 1) * ((number % 10 == 0) is is_dev)
                    times *= 12 if line.startswith("{claim}") and role != "lead-in" else 1
                    for _ in range(times // (1 if "{" in line else 2)):
                        yield self._example(self._filled(line), Role(role), section == "asserts")

    def borrowed(self) -> Iterator[Example]:
        draw = self._draw
        for claim in self._claims:
            role = draw.choice((Role.SENTENCE, Role.SENTENCE, Role.ITEM))
            yield Example(model_input(claim.text, role, claim.setting.question), True)
        for title in self._titles:
            role = draw.choice((Role.HEADING, Role.HEADING, Role.LEAD_IN, Role.REFERENCE))
            yield self._example(title, role, False)
            yield self._example(title, Role.ITEM, True)
        yes_or_no = [q for q in self._questions if re.match(r"(?:Is|Are|Does|Do|Can I|Will) ", q)]
        replies = self._written["replies"]
        for reply in replies["affirming"].strip().splitlines() * 14:
            request = self._filled(draw.choice(replies["requests"].strip().splitlines()))
            yield Example(model_input(reply, Role.SENTENCE, draw.choice(yes_or_no)), True)
            yield self._example(reply, Role.SENTENCE, False, draw.choice((request, "")))

    def _example(
        self, text: str, role: Role, asserts: bool, question: str | None = None
    ) -> Example:
        draw = self._draw
        if question is None:
            question = draw.choice(("", draw.choice(self._questions)))
        if role is Role.HEADING or draw.random() < 0.1:
            text = text.rstrip(".")
        return Example(model_input(text, role, question), asserts)

    def _filled(self, line: str) -> str:
        draw = self._draw
        slots = {
            name: draw.choice(self._written[name].strip().splitlines())
            for name in ("topic", "source", "who")
        }
        slots["topic"] = draw.choice((slots["topic"], slots["topic"], draw.choice(self._titles)))
        claim = draw.choice(self._sentences)
        claim = claim if line.endswith("{claim}") else claim.rstrip(".")
        text = line.format(**slots, n=draw.randint(1, 9), claim=claim)
        return text[0].upper() + text[1:]


def _most_like(idle_sentences: str, claims: Sequence[Claim]) -> list[Claim]:
    """Claims in the words of refusals and courtesies, so that those words alone do not decide."""
    idle = Counter(terms(idle_sentences))
    plain = [claim for claim in dict.fromkeys(claims) if not claim.setting]
    usual = Counter(term for claim in plain for term in terms(claim.text))

    def likeness(claim: Claim) -> float:
        own = set(terms(claim.text))
        return sum(math.sqrt(idle[term] / usual[term]) for term in own) / (3 + len(own))

    return sorted(plain, key=likeness)[-_LOOK_ALIKES:]


def main(written: Path, labelled: list[Path], out: Annotated[Path, typer.Option()]) -> None:
    rows = [row for path in labelled for row in read_labelled(path, ReadOptions(skip_invalid=True))]
    cases = [*(row for row in rows if isinstance(row, Case)), *invented_cases(1500, 0)]
    examples = _Examples(tomllib.loads(written.read_text("utf-8")), cases)
    train = [*examples.written(is_dev=False), *examples.borrowed()]
    dev = list(examples.written(is_dev=True))
    recipe = SelectorRecipe()
    schedule = replace(recipe.schedule, batch_size=32, epochs=2, checks_per_epoch=1)
    spec = EncoderSpec.pinned(recipe.encoder, claim_first=True, evidence_tokens=48)
    torch.manual_seed(0)
    model = _Classifier(spec, recipe)
    history = fit(model, train, lambda: model.accuracy(dev), schedule, Accelerator(cpu=True), out)
    head = {f"head.{name}": value.numpy() for name, value in model.head.state_dict().items()}
    training = {"examples": len(train), "dev_accuracy": round(history.best_accuracy, 4)}
    config = {"encoder": asdict(spec), "training": training}
    save_model(out, "assertions", config, {**head, **encoder_changes(model.encoder)})
    (out / CHECKPOINT).unlink()
    print(training)


if __name__ == "__main__":
    typer.run(main)

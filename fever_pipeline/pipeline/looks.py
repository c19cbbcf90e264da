"""The verifiers in a row: each one after the first gets the claims that are still in doubt."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, NamedTuple

from fever_pipeline.core.cache import Cache
from fever_pipeline.core.digest import digest
from fever_pipeline.core.records import Claim, Sentence, Verdict
from fever_pipeline.core.stages import Verifier
from fever_pipeline.pipeline import cached_stages
from fever_pipeline.pipeline.cached_stages import Stage
from fever_pipeline.pipeline.choices import Choices
from fever_pipeline.pipeline.presets import PRESETS, named_preset
from fever_pipeline.pipeline.stage_builder import StageBuilder
from fever_pipeline.pipeline.verifiers import VerifierOptions, is_address
from fever_pipeline.verification.calibration import Blend
from fever_pipeline.verification.pointing import pointed
from fever_pipeline.verification.second_look import is_doubtful, overruled


class _Look(NamedTuple):
    """Without a `blend`, its verdict takes the place of the one before."""

    name: str
    stage: Stage[Verifier]
    blend: Blend | None

    def after(self, first: Verdict, own: Verdict, evidence: Sequence[Sentence]) -> Verdict:
        if self.blend:
            return self.blend.applied(first, own, evidence)
        return overruled(first, own, self.stage.has_two_labels)


class Looks:
    def __init__(self, choices: Choices, builder: StageBuilder) -> None:
        self._looks: list[_Look] = []
        for choice, options in _in_order(choices):
            name = choices.preset if choice == "hgrga" else model_name(choice, options)
            blend = self._looks[-1].stage.blend if self._looks else None
            own = blend if blend and blend.model == name else None
            self._looks.append(_Look(name, builder.verifier(choice, options), own))
        self.first = self._looks[0].stage
        self.read_corpus = any(each.stage.corpus for each in self._looks)

    @property
    def fingerprints(self) -> list[str]:
        blends = [digest(asdict(each.blend)) for each in self._looks if each.blend]
        return [each.stage.fingerprint for each in self._looks] + blends

    def load(self) -> None:
        for each in self._looks:
            each.stage.load()

    def verdicts(
        self,
        cache: Cache,
        claims: Sequence[Claim],
        evidence: Sequence[Sequence[Sentence]],
        explain: bool,
    ) -> list[Verdict]:
        first, *later = self._looks
        verdicts = cached_stages.verify(first.stage, cache, claims, evidence, explain)
        if later:
            verdicts = [replace(each, verified_by=first.name) for each in verdicts]
        for look in later:
            doubted = [i for i, each in enumerate(verdicts) if evidence[i] and is_doubtful(each)]
            asked, given = [claims[i] for i in doubted], [evidence[i] for i in doubted]
            explains = explain and look.stage.can_explain
            again = cached_stages.verify(look.stage, cache, asked, given, explains)
            for i, own in zip(doubted, again, strict=True):
                verdict = look.after(verdicts[i], own, evidence[i])
                verdicts[i] = replace(verdict, verified_by=look.name)
        return list(map(pointed, verdicts, (each.text for each in claims), evidence))


def model_name(choice: Any, options: VerifierOptions) -> str:
    if is_address(choice):
        return options.model or ""
    if isinstance(choice, str | Path):
        return str(choice)
    return str(getattr(choice, "__name__", type(choice).__name__))


def _in_order(choices: Choices) -> Iterator[tuple[Any, VerifierOptions]]:
    """A preset brings its own second look."""
    chosen = [(choices.verifier, choices.options), (choices.second_look, choices.second_options)]
    for choice, options in chosen[: 1 if choices.second_look is None else 2]:
        yield choice, options
        preset = PRESETS[choices.preset] if choice == "hgrga" else named_preset(choice)
        if preset and preset.second_look:
            yield preset.second_look, VerifierOptions()

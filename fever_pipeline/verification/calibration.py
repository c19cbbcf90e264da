"""Makes a verifier's probabilities mean what they say. `fever train calibration` fits it.

It is the same for all evidence, wherever that came from. Only FEVER's own corpus has a second one,
because its annotators leave open much that a reader calls false.
"""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import LABELS, Claim, Sentence, Verdict
from fever_pipeline.core.stages import Explainer
from fever_pipeline.core.storage import read_manifest, write_json
from fever_pipeline.corpus.pages import is_fevers_corpus
from fever_pipeline.verification.protocols import ModelVerifier
from fever_pipeline.verification.verdicts import NO_EVIDENCE, verdict_of

CALIBRATION_FORMAT = 1
_LEAST_SHARE = 1e-6

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class Odds:
    """The new logits are `weights` times the logarithms of the old probabilities, plus `bias`.
    `rows` is how many it was fitted on."""

    weights: tuple[Triple, Triple, Triple]
    bias: Triple
    rows: int

    def applied(self, verdict: Verdict) -> Verdict:
        logs = log_shares(verdict)
        logits = [_dot(row, logs) + b for row, b in zip(self.weights, self.bias, strict=True)]
        odds = [math.exp(each - max(logits)) for each in logits]
        fitted = verdict_of([each / sum(odds) for each in odds])
        return replace(verdict, label=fitted.label, probabilities=fitted.probabilities)


@dataclass(frozen=True)
class Risk:
    """A logistic regression on `risk_features`, fitted on so many `answers`."""

    weights: Triple
    bias: float
    answers: int


@dataclass(frozen=True)
class BlendedOdds:
    """The first look's `odds`, with each logit moved by its `weights` times the log-odds of the
    second look's support."""

    odds: Odds
    weights: Triple

    def applied(self, first: Verdict, second: Verdict) -> Verdict:
        support = log_odds(second.support)
        a, b, c = (own + w * support for own, w in zip(self.odds.bias, self.weights, strict=True))
        return replace(self.odds, bias=(a, b, c)).applied(first)


@dataclass(frozen=True)
class Blend:
    """Joins the calibrated verdicts that are in doubt with those of this other `model`."""

    model: str
    general: BlendedOdds
    fever: BlendedOdds | None = None

    def applied(self, first: Verdict, second: Verdict, evidence: Sequence[Sentence]) -> Verdict:
        own = self.fever if is_fevers_corpus(evidence) else None
        return (own or self.general).applied(first, second)


@dataclass(frozen=True)
class Calibration:
    general: Odds
    fever: Odds | None = None
    risk: Risk | None = None
    second_look: Blend | None = None

    def applied(self, verdict: Verdict, is_fevers: bool) -> Verdict:
        return ((self.fever if is_fevers else None) or self.general).applied(verdict)

    @staticmethod
    def read(path: Path) -> "Calibration":
        try:
            return TypeAdapter(Calibration).validate_python(
                read_manifest(path, "calibration", CALIBRATION_FORMAT)
            )
        except ValidationError as error:
            raise FeverError(f"{path} is damaged. Restore it, or fit it again.") from error

    def write(self, path: Path) -> None:
        write_json(path, {"format": CALIBRATION_FORMAT, **asdict(self)})


def log_shares(verdict: Verdict) -> list[float]:
    return [math.log(max(verdict.probabilities[label], _LEAST_SHARE)) for label in LABELS]


def log_odds(share: float) -> float:
    bounded = min(max(share, _LEAST_SHARE), 1 - _LEAST_SHARE)
    return math.log(bounded / (1 - bounded))


def worst_doubt(supports: Sequence[float]) -> float:
    """The risk of a text, for a verifier that has none fitted."""
    return 1 - min(supports)


def risk_features(supports: Sequence[float]) -> Triple:
    """The worst doubt, the mean doubt and the length. With the last two, the fit can allow for a
    long answer's worst statement being worse by chance."""
    doubts = [1 - each for each in supports]
    return log_odds(max(doubts)), log_odds(sum(doubts) / len(doubts)), math.log(len(doubts))


class Calibrated:
    def __init__(self, verifier: ModelVerifier, calibration: Calibration) -> None:
        self._verifier = verifier
        self._calibration = calibration
        own = {name: each for name, each in asdict(calibration).items() if name != "second_look"}
        self.fingerprint = digest("calibrated", 1, verifier.fingerprint, own)

    def load(self) -> None:
        self._verifier.load()

    def verify(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        return list(map(self._fitted, self._verifier.verify(claims, evidence), evidence))

    def explain(
        self, claims: Sequence[Claim], evidence: Sequence[Sequence[Sentence]]
    ) -> list[Verdict]:
        assert isinstance(self._verifier, Explainer)
        return list(map(self._fitted, self._verifier.explain(claims, evidence), evidence))

    def risk(self, supports: Sequence[float]) -> float:
        if (risk := self._calibration.risk) is None:
            return worst_doubt(supports)
        return (1 + math.tanh((_dot(risk.weights, risk_features(supports)) + risk.bias) / 2)) / 2

    def _fitted(self, verdict: Verdict, evidence: Sequence[Sentence]) -> Verdict:
        if not any(each.text for each in evidence):
            return replace(verdict, probabilities=NO_EVIDENCE.probabilities)
        return self._calibration.applied(verdict, is_fevers_corpus(evidence))


def _dot(weights: Sequence[float], values: Sequence[float]) -> float:
    return sum(weight * value for weight, value in zip(weights, values, strict=True))

"""Makes a verifier from its name: one of ours, a stock classifier, or a chat server."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from fever_pipeline.core.stages import Verifier
from fever_pipeline.models.folder import CALIBRATION, CONFIG, ModelFolder, named_revision
from fever_pipeline.models.hub import model_folder
from fever_pipeline.models.runtime import Runtime
from fever_pipeline.models.spec import PINNED_REVISIONS, EncoderSpec
from fever_pipeline.models.tokens import MAX_TOKENS
from fever_pipeline.pipeline.cached_stages import Stage
from fever_pipeline.verification.calibration import Calibrated, Calibration
from fever_pipeline.verification.hgrga.verifier import HgrgaVerifier
from fever_pipeline.verification.protocols import ModelVerifier
from fever_pipeline.verification.reading import Pruning, Reading


@dataclass(frozen=True)
class VerifierOptions:
    """`model` is a chat server's, and `labels` are the meanings of a classifier's."""

    model: str | None = None
    labels: Sequence[str] = ()


class Uncalibrated(NamedTuple):
    folder: Path
    verifier: ModelVerifier
    explains: bool = True
    has_two_labels: bool = False


def is_address(name: object) -> bool:
    return isinstance(name, str) and bool(re.match(r"(?i)https?://", name))


def verifier_stage(
    name: str | Path, options: VerifierOptions, runtime: Runtime, pruning: Pruning
) -> Stage[Verifier]:
    if is_address(name):
        from fever_pipeline.verification.chat.verifier import ChatVerifier

        return Stage(ChatVerifier(str(name), options.model))
    folder, verifier, explains, has_two_labels = uncalibrated(name, options, runtime, pruning)
    blend = None
    if (folder / CALIBRATION).is_file():
        calibration = Calibration.read(folder / CALIBRATION)
        verifier, blend = Calibrated(verifier, calibration), calibration.second_look
    stage: Stage[Verifier] = Stage(verifier, load=verifier.load, loads_itself=True)
    stage.explains, stage.has_two_labels, stage.blend = explains, has_two_labels, blend
    return stage


def uncalibrated(
    name: str | Path, options: VerifierOptions, runtime: Runtime, pruning: Pruning
) -> Uncalibrated:
    if spec := _stock_classifier(name):
        from fever_pipeline.verification.stock import StockVerifier

        stock = StockVerifier(spec, runtime, options.labels)
        return Uncalibrated(
            spec.folder(), Reading(stock, stock, pruning), False, stock.has_two_labels
        )
    model = ModelFolder.open(name, "verifier")
    hgrga = HgrgaVerifier(model, runtime)
    return Uncalibrated(model.path, Reading(hgrga, hgrga.room, pruning) if hgrga.room else hgrga)


def _stock_classifier(name: str | Path) -> EncoderSpec | None:
    """None for a folder of ours, or a damaged one, whose own reader says what is wrong."""
    repository, revision = named_revision(name)
    revision = revision or PINNED_REVISIONS.get(repository)
    folder = model_folder(repository, revision, lambda _: [CONFIG], [CONFIG], is_quiet=True)
    try:
        config = dict(json.loads((folder / CONFIG).read_bytes()))
    except (ValueError, TypeError):
        return None
    if "model_type" not in config:
        return None
    if Path(name).is_dir():
        return EncoderSpec(str(folder.resolve()), evidence_tokens=MAX_TOKENS)
    return EncoderSpec(repository, folder.name, evidence_tokens=MAX_TOKENS)

"""A trained stage on disk: `config.json` and `model.safetensors`.

Tensors are named `head.*` (the layers above the encoder), `encoder.*` (encoder weights replaced
by fine-tuning) and `adapter.<module>.up|down` (low-rank changes to the encoder's matrices).
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from fever_pipeline.core.digest import digest
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.storage import RESOURCES, atomic_path, read_manifest, write_json
from fever_pipeline.models.hub import model_folder
from fever_pipeline.models.spec import EncoderSpec

if TYPE_CHECKING:
    from numpy.typing import NDArray

# Format 2 adds the joint verifier, and 3 one that reads settings and marks words. Selectors are
# still written as format 1.
MODEL_FORMAT = 3
MODELS = RESOURCES / "models"
SHIPPED_SELECTOR = MODELS / "selector"
CONFIG = "config.json"
WEIGHTS = "model.safetensors"
CALIBRATION = "calibration.json"
RANKER_FOLDER = "ranker"

Tensors = Mapping[str, "NDArray[Any]"]


@dataclass(frozen=True)
class ModelFolder:
    path: Path
    config: Mapping[str, Any]
    encoder: EncoderSpec

    @classmethod
    def open(cls, name: str | Path, kind: str) -> "ModelFolder":
        """Open a folder, or a hub repository written `owner/name[@revision]`."""
        path = model_folder(
            *named_revision(name),
            _files,
            [CONFIG, WEIGHTS, CALIBRATION, f"{RANKER_FOLDER}/*"],
        )
        config = read_manifest(path / CONFIG, "model", MODEL_FORMAT)
        if config.get("kind") != kind:
            raise FeverError(f"{name} is a {config.get('kind')}, not a {kind}. Swap the flag.")
        try:
            return cls(path, config, EncoderSpec(**config["encoder"]))
        except (KeyError, TypeError) as error:
            raise FeverError(f"{path / CONFIG} is damaged ({error}). Restore it.") from error

    @cached_property
    def fingerprint(self) -> str:
        with (self.path / WEIGHTS).open("rb") as weights:
            weights_hash = hashlib.file_digest(weights, "sha256").hexdigest()
        return digest(self.config, weights_hash, self.encoder.fingerprint)

    def head(self) -> Tensors:
        stored = self._tensors("head.").items()
        return {name.removeprefix("head."): value.astype("float32") for name, value in stored}

    def encoder_changes(self) -> Tensors:
        """As they are stored, since most runs only hash them to find their graph."""
        return self._tensors("encoder.", "adapter.")

    def _tensors(self, *prefixes: str) -> Tensors:
        from safetensors import SafetensorError, safe_open

        try:
            with safe_open(self.path / WEIGHTS, "np") as stored:
                names = stored.keys()
                return {n: stored.get_tensor(n) for n in names if n.startswith(prefixes)}
        except SafetensorError as error:
            raise FeverError(f"{self.path / WEIGHTS} is damaged ({error}). Restore it.") from error

    def mismatch(self) -> FeverError:
        return FeverError(
            f"The head in {self.path} does not fit its encoder {self.encoder.name}. "
            "Restore its config.json, or train a head for this encoder."
        )


def named_revision(name: str | Path) -> tuple[str, str | None]:
    """The two parts of `owner/name@revision`. A folder has no revision."""
    repository, _, revision = (
        (str(name), "", "") if Path(name).is_dir() else str(name).partition("@")
    )
    return repository, revision or None


def _files(folder: Path) -> list[str]:
    """A pairwise verifier also needs its ranker."""
    try:
        has_ranker = json.loads((folder / CONFIG).read_bytes())["reading"]["pairs"]
    except (OSError, ValueError, KeyError, TypeError):
        has_ranker = False
    own = [CONFIG, WEIGHTS]
    return [*own, *(f"{RANKER_FOLDER}/{file}" for file in own if has_ranker)]


def save_model(
    folder: Path, kind: str, config: Mapping[str, Any], tensors: Tensors, version: int = 1
) -> None:
    from safetensors.numpy import save

    # The config comes last: without it the folder is no model.
    with atomic_path(folder / WEIGHTS) as partial:
        partial.write_bytes(
            save({name: value.astype("float16") for name, value in tensors.items()})
        )
    write_json(folder / CONFIG, {"format": version, "kind": kind, **config})

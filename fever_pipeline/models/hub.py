"""Files of a model, from a folder or from the Hugging Face hub."""

import logging
from collections.abc import Callable
from pathlib import Path

from fever_pipeline.core.errors import FeverError

Needs = Callable[[Path], list[str]]
"""The files that a model needs, judging by those in its folder so far."""


def model_folder(
    name: str,
    revision: str | None,
    needs: Needs,
    patterns: list[str],
    megabytes: int | None = None,
    is_quiet: bool = False,
) -> Path:
    """Where a model's files are. The hub is asked for `patterns` only if one is not on disk."""
    folder = Path(name) if Path(name).is_dir() else _cached(name, revision)
    if not Path(name).is_dir() and (folder is None or _missing(folder, needs)):
        size = f" ({megabytes} MB)" if megabytes else ""
        if not is_quiet:
            logging.getLogger(__name__).info("Downloading %s%s. This happens once.", name, size)
        folder = _download(name, revision, patterns)
    assert folder
    if missing := _missing(folder, needs):
        raise FeverError(
            f"The model {name} has no {missing[0]}. Choose one saved as safetensors with a fast "
            "tokenizer: pickled weights and remote code are never loaded."
        )
    return folder


def _missing(folder: Path, needs: Needs) -> list[str]:
    return [file for file in needs(folder) if not (folder / file).is_file()]


def _cached(name: str, revision: str | None) -> Path | None:
    from huggingface_hub.constants import HF_HUB_CACHE

    # A pinned revision has a known place, and the hub's client is slow to import.
    pinned = Path(HF_HUB_CACHE, f"models--{name.replace('/', '--')}", "snapshots", revision or "")
    if revision and revision.isalnum() and (pinned / "config.json").is_file():
        return pinned
    from huggingface_hub import try_to_load_from_cache

    try:
        config = try_to_load_from_cache(name, "config.json", revision=revision)
    except ValueError as error:
        raise FeverError(f"{name} is no folder and no name on the hub. Check it.") from error
    return Path(config).parent if isinstance(config, str) else None


def _download(name: str, revision: str | None, patterns: list[str]) -> Path:
    from huggingface_hub import snapshot_download  # Slow to import, and seldom needed.

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=patterns))
    except Exception as error:  # The hub client raises its HTTP library's errors too.
        pin = f" --revision {revision}" if revision else ""
        raise FeverError(
            f"The model {name} is not on this machine and could not be fetched "
            f"({type(error).__name__}). Check the name, or run `hf download {name}{pin}` with a "
            "network."
        ) from error

"""Files of a model, from a folder or from the Hugging Face hub."""

import logging
from pathlib import Path

from fever_pipeline.core.errors import FeverError


def model_folder(
    name: str,
    revision: str | None,
    needed: list[str],
    wanted: list[str],
    megabytes: int | None = None,
) -> Path:
    """Where a model's files are. The hub is contacted only if one of `needed` is not on disk."""
    folder = (
        Path(name) if Path(name).is_dir() else _snapshot(name, revision, needed, wanted, megabytes)
    )
    if missing := [file for file in needed if not (folder / file).is_file()]:
        raise FeverError(
            f"The model {name} has no {missing[0]}. Choose one saved as safetensors with a fast "
            "tokenizer: pickled weights and remote code are never loaded."
        )
    return folder


def _snapshot(
    name: str,
    revision: str | None,
    needed: list[str],
    wanted: list[str],
    megabytes: int | None = None,
) -> Path:
    from huggingface_hub import try_to_load_from_cache

    try:
        cached = [try_to_load_from_cache(name, file, revision=revision) for file in needed]
        if all(isinstance(path, str) for path in cached):
            return Path(str(cached[0])).parent
        from huggingface_hub import snapshot_download  # Slow to import, and seldom needed.

        size = f" ({megabytes} MB)" if megabytes else ""
        logging.getLogger(__name__).info("Downloading %s%s. This happens once.", name, size)
        return Path(snapshot_download(name, revision=revision, allow_patterns=needed + wanted))
    except Exception as error:  # The hub client raises its HTTP library's errors too.
        pin = f" --revision {revision}" if revision else ""
        raise FeverError(
            f"The model {name} is not on this machine and could not be fetched "
            f"({type(error).__name__}). Check the name, or run `hf download {name}{pin}` with a "
            "network."
        ) from error

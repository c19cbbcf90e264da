"""FEVER's official files: resumed, checked against their SHA-256, and only then named."""

import hashlib
from pathlib import Path
from typing import NamedTuple

import requests

from fever_pipeline.core import network
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.core.storage import sole_writer

_TIMEOUT_SECONDS = 60
_BLOCK_BYTES = 1 << 16


class Published(NamedTuple):
    name: str
    size: int
    sha256: str


FILES = {
    "train": Published(
        "train.jsonl", 33024303, "eba7e8f87076753f8494718b9a857827af7bf73e76c9e4b75420207d26e588b6"
    ),
    "dev": Published(
        "shared_task_dev.jsonl",
        4349935,
        "e89865bfe1b4dd054e03dd57d7241a6fde24862905f31117cf0cd719f7c78df7",
    ),
    "test": Published(
        "shared_task_test.jsonl",
        1599159,
        "76dd0872d8fa1f49efe1194fe8a88b7dd4c715c77d87a142b615d4be583e1e51",
    ),
    "paper_dev": Published(
        "paper_dev.jsonl",
        2168767,
        "41158707810008747946bf23471e82df53e77a513524b9e3ec1c2e674ef5ef8c",
    ),
    "paper_test": Published(
        "paper_test.jsonl",
        2181168,
        "fb7b0280a0adc2302bbb29bfb7af37274fa585de3171bcf908f180642d11d88e",
    ),
    "wiki-pages": Published(
        "wiki-pages.zip",
        1713485474,
        "4b06d95da6adf7fe02d2796176c670dacccb21348da89cba4c50676ab99665f2",
    ),
}


def published(name: str) -> Published:
    for short, file in FILES.items():
        if name in (short, file.name, Path(file.name).stem):
            return file
    raise FeverError(f"There is no file {name!r} to download. Choose from {', '.join(FILES)}.")


def download(file: Published, base_url: str, folder: Path) -> Path:
    final, partial = folder / file.name, folder / f"{file.name}.partial"
    folder.mkdir(parents=True, exist_ok=True)
    with sole_writer(folder / f".{file.name}.lock"):
        if final.exists():
            if _sha256(final) != file.sha256:
                raise FeverError(
                    f"{final} exists and is not the official file. Move it away first."
                )
            return final
        url = f"{base_url.rstrip('/')}/{file.name}"
        partial.touch()
        try:
            if partial.stat().st_size < file.size:
                _fetch_rest(url, partial, file.size)
        except requests.RequestException as error:
            cause = (
                type(error).__name__
                if error.response is None
                else f"HTTP {error.response.status_code}"
            )
            raise FeverError(
                f"Cannot download {url} ({cause}). Run the command again to resume."
            ) from error
        if _sha256(partial) != file.sha256:
            partial.unlink()
            raise FeverError(
                f"{url} does not match the official checksum. Run the command again, or check "
                "--base-url."
            )
        return partial.replace(final)


def _fetch_rest(url: str, partial: Path, size: int) -> None:
    offset = partial.stat().st_size
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={offset}-"} if offset else {})
    with network.session().get(
        url, headers=headers, stream=True, timeout=_TIMEOUT_SECONDS
    ) as response:
        response.raise_for_status()
        if response.status_code != requests.codes.partial_content:
            offset = 0
        with (
            partial.open("ab" if offset else "wb") as out,
            progress(partial.stem, "B", size, initial=offset, unit_scale=True) as bar,
        ):
            for block in response.iter_content(_BLOCK_BYTES):
                bar.update(out.write(block))
                if out.tell() > size:
                    return


def _sha256(path: Path) -> str:
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()

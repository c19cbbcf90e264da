"""`fever download`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option


def download(
    names: Annotated[
        list[str],
        Argument(
            metavar="NAME...",
            help="train, dev, test, paper_dev, paper_test or wiki-pages (1.7 GB).",
        ),
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where to put them.")] = Path("data/downloads"),
    base_url: Annotated[
        str, Option(help="A mirror; checksums still apply.")
    ] = "https://fever.ai/download/fever",
) -> None:
    """Fetch FEVER's official claim files and dump. Run it again to resume."""
    from fever_pipeline.corpus import download as official

    for file in [official.published(name) for name in names]:
        print(official.download(file, base_url, out))

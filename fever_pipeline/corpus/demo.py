"""The small corpus that ships in the package, indexed on first use."""

import logging
import tomllib

from fever_pipeline.core.digest import digest
from fever_pipeline.core.storage import RESOURCES, home_folder, make_private, turn_to_make
from fever_pipeline.corpus.index import INDEX_FORMAT, MANIFEST, Index
from fever_pipeline.corpus.index_writer import writing_index
from fever_pipeline.corpus.pages import Line, Page, page_id

_CORPUS = RESOURCES / "demo-corpus.toml"
EXAMPLES = (
    "Marie Curie won two Nobel Prizes.",
    "The Eiffel Tower was completed in 1925.",
    "Albert Einstein owned a parrot.",
    "Mars has two moons. It is the largest planet.",
)


def demo_pages() -> list[Page]:
    pages = tomllib.loads(_CORPUS.read_text(encoding="utf-8"))
    return [
        Page(page_id(title), title, [Line(*row) for row in enumerate(text.strip().splitlines())])
        for title, text in pages.items()
    ]


def demo_index() -> Index:
    folder = home_folder("demo") / digest(_CORPUS.read_text(encoding="utf-8"), INDEX_FORMAT)
    if not (folder / MANIFEST).exists():
        with turn_to_make(folder):
            if not (folder / MANIFEST).exists():
                with writing_index(folder, logging.getLogger(__name__).warning) as writer:
                    writer.add(demo_pages())
                make_private(folder, *folder.rglob("*"))
    return Index(folder)

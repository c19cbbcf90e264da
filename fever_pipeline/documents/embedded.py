"""The charts and workbooks inside a Word or PowerPoint file."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from fever_pipeline.documents.blocks import Block, Kind
from fever_pipeline.documents.charts import C, chart_blocks
from fever_pipeline.documents.office_package import Package, R
from fever_pipeline.documents.sheets import read_workbook

WORKBOOK = "Excel.Sheet.12"
_OBJECT = "{urn:schemas-microsoft-com:office:office}OLEObject"
_PLACE_HOLDER = re.compile("\ue000(\\d+)\ue000")


def workbook_blocks(data: bytes) -> list[Block]:
    blocks = read_workbook(data, "an embedded workbook").blocks
    return [block._replace(line=0) for block in blocks if block.kind is not Kind.SHEET]


class Embedded:
    """Each is swapped for a line that holds its place while the rest is converted."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._tables: list[list[Block]] = []

    def found_in(self, part: str) -> Iterator[tuple[Any, str]]:
        """Each one's element, with the text that is to hold its place."""
        package = self._package
        for element in list(package.part(part).iter(f"{C}chart", _OBJECT)):
            target = package.target(part, element.get(f"{R}id"))
            if element.tag != _OBJECT:
                self._tables.append(list(chart_blocks(package.part(target))))
            elif element.get("ProgID") == WORKBOOK and target in package.names:
                self._tables.append(workbook_blocks(package.read(target)))
            else:
                continue
            yield element, f"\ue000{len(self._tables) - 1}\ue000"

    def put_back(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            held = _PLACE_HOLDER.fullmatch(block.text.strip())
            is_held = held and int(held[1]) < len(self._tables)
            yield from self._tables[int(held[1])] if held and is_held else [block]

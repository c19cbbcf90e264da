"""A chart in a slide or a document, as the table behind it."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from fever_pipeline.documents.blocks import Block, Kind
from fever_pipeline.documents.office_package import Package
from fever_pipeline.documents.table_rows import Cell, GridRow, table_blocks
from fever_pipeline.formats.number_formats import as_shown, stored_number

_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_PLACE_HOLDER = re.compile("\ue000(\\d+)\ue000")


class Charts:
    """Each chart is swapped for a line that holds its place while the rest is converted."""

    def __init__(self, package: Package) -> None:
        self._package = package
        self._tables: list[list[Block]] = []

    def found_in(self, part: str) -> Iterator[tuple[Any, str]]:
        """Each chart's element, with the text that is to hold its place."""
        for element in list(self._package.part(part).iter(f"{_C}chart")):
            self._tables.append(list(_table(self._package.related(part, element.get(_ID)))))
            yield element, f"\ue000{len(self._tables) - 1}\ue000"

    def put_back(self, blocks: Iterable[Block]) -> Iterator[Block]:
        for block in blocks:
            held = _PLACE_HOLDER.fullmatch(block.text.strip())
            own = (
                self._tables[int(held[1])] if held and int(held[1]) < len(self._tables) else [block]
            )
            yield from (each._replace(page=block.page) for each in own)


def _table(chart: Any) -> Iterator[Block]:
    title = _text(chart.find(f"{_C}chart/{_C}title"))
    axes = [_text(chart.find(f".//{_C}{axis}/{_C}title")) for axis in ("catAx", "valAx")]
    names: list[str] = []
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(chart.iter(f"{_C}ser")):
        names.append(_text(series.find(f"{_C}tx")))
        categories = _points(series, "cat") or _points(series, "xVal")
        for point, value in (_points(series, "val") or _points(series, "yVal")).items():
            rows.setdefault((point, categories.get(point, "")), {})[column] = value
    header = [Cell(name, is_header=True) for name in (axes[0], *names)]
    body = [[name, *(own.get(i, "") for i in range(len(names)))] for (_, name), own in rows.items()]
    grid = [GridRow(header), *(GridRow([Cell(text) for text in row]) for row in body)]
    caption = ", ".join(dict.fromkeys(filter(None, [title, axes[1]])))
    yield from table_blocks(grid, caption) if body else [Block(Kind.NOTE, caption)]


def _points(series: Any, kind: str) -> dict[int, str]:
    """Numbers and dates as the chart shows them. Of several levels of categories, the innermost."""
    code = series.findtext(f"{_C}{kind}//{_C}formatCode")
    points: dict[int, str] = {}
    for point in series.iterfind(f"{_C}{kind}//{_C}pt"):
        text = point.findtext(f"{_C}v") or ""
        shown = as_shown(stored_number(text, code), code) if code else text
        points.setdefault(int(point.get("idx", 0)), shown)
    return points


def _text(element: Any) -> str:
    parts = () if element is None else element.iter(f"{_A}t", f"{_C}v")
    return "".join(each.text or "" for each in parts)

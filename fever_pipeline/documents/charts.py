"""A chart in a slide or a document, as the table behind it."""

from collections.abc import Iterator
from typing import Any

from fever_pipeline.documents.blocks import Block, Kind
from fever_pipeline.documents.office_package import A
from fever_pipeline.documents.table_rows import Cell, GridRow, table_blocks
from fever_pipeline.formats.number_formats import as_shown, stored_number

C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"


def chart_blocks(chart: Any) -> Iterator[Block]:
    title = _text(chart.find(f"{C}chart/{C}title"))
    axes = [_text(chart.find(f".//{C}{axis}/{C}title")) for axis in ("catAx", "valAx")]
    names: list[str] = []
    rows: dict[tuple[int, str], dict[int, str]] = {}
    for column, series in enumerate(chart.iter(f"{C}ser")):
        names.append(_text(series.find(f"{C}tx")))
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
    code = series.findtext(f"{C}{kind}//{C}formatCode")
    points: dict[int, str] = {}
    for point in series.iterfind(f"{C}{kind}//{C}pt"):
        text = point.findtext(f"{C}v") or ""
        shown = as_shown(stored_number(text, code), code) if code else text
        points.setdefault(int(point.get("idx", 0)), shown)
    return points


def _text(element: Any) -> str:
    parts = () if element is None else element.iter(f"{A}t", f"{C}v")
    return "".join(each.text or "" for each in parts)

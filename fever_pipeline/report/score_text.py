"""A run's figures as plain text, and the tables that the score page shows too."""

from collections.abc import Iterator
from typing import NamedTuple

from fever_pipeline.core.records import LABELS
from fever_pipeline.scoring.figures import CEILING, HEADLINE, Figures


class Table(NamedTuple):
    """The first column names the rows."""

    title: str
    columns: list[str]
    rows: list[list[str]]


def tables(figures: Figures) -> list[Table]:
    def rows(group: str, columns: list[str]) -> list[list[str]]:
        return [
            [name, *(_number(row[column]) for column in columns)]
            for name, row in figures[group].items()
        ]

    by_label = ["precision", "recall", "f1", "claims"]
    by_evidence = ["fever_score", "label_accuracy", "evidence_recall", "claims"]
    labels = list(map(str, LABELS))
    pages = [[depth, _number(share)] for depth, share in (figures["page_recall"] or {}).items()]
    result = [
        Table("Page recall at k", ["recall"], pages),
        Table("By gold label", by_label, rows("per_label", by_label)),
        Table("Confusion (rows are gold, columns predicted)", labels, rows("confusion", labels)),
        Table("By the evidence that a claim needs", by_evidence, rows("by_evidence", by_evidence)),
        Table(
            "Errors by cause",
            ["claims"],
            [[cause, str(n)] for cause, n in figures["errors"].items()],
        ),
        Table(
            "Against the other run (paired bootstrap, exact McNemar test)",
            ["other", "difference", "95% interval", "only this right", "only other right", "p"],
            [
                [
                    name,
                    _number(row["other"]),
                    f"{row['difference']:+.4f}",
                    "{:+.4f} to {:+.4f}".format(*row["interval"]),
                    str(row["only_this"]),
                    str(row["only_other"]),
                    f"{row['p_value']:.3g}",
                ]
                for name, row in figures.get("against", {}).items()
            ],
        ),
    ]
    return [table for table in result if table.rows]


def headline_names(figures: Figures) -> list[str]:
    names = HEADLINE if figures["label_accuracy"] is not None else (*HEADLINE, CEILING)
    return [name for name in names if figures[name] is not None]


def score_text(figures: Figures) -> str:
    lines = ["Oracle figures, on gold evidence"] if figures["oracle"] else []
    lines += [f"{name:<20}{figures[name]:.6f}" for name in headline_names(figures)]
    if figures["calibration"]:
        lines.append(f"{'calibration_error':<20}{figures['calibration']['expected_error']:.6f}")
    lines.append(f"{'claims':<20}{figures['claims']}")
    for table in tables(figures):
        lines += ["", *table_lines(table)]
    return "\n".join(lines)


def table_lines(table: Table) -> Iterator[str]:
    grid = [["", *table.columns], *table.rows]
    first, *widths = [max(map(len, column)) for column in zip(*grid, strict=True)]
    yield table.title
    for name, *cells in grid:
        yield "  ".join(["", name.ljust(first), *map(str.rjust, cells, widths)])


def _number(value: float | None) -> str:
    return "-" if value is None else str(value) if isinstance(value, int) else f"{value:.4f}"

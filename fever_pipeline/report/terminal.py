"""Verdicts as plain text."""

import re
import shutil
import textwrap
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from fever_pipeline.core.records import LABELS, Explanation, Matrix, Result
from fever_pipeline.report.findings import MARKS, Findings, citation, percent

if TYPE_CHECKING:
    from fever_pipeline.corpus.pages import Page

# Control codes could redraw the screen, and bidirectional overrides could reorder it.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MAX_WIDTH = 100
_TEXT_EVIDENCE = 2


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: " " if match[0].isspace() else ascii(match[0])[1:-1], text)


def page_text(page: "Page") -> str:
    """A passage's sentences as models read them, each after its line in the file."""
    lines = [f"{page.title} [{', '.join(filter(None, [page.id, page.place]))}]"]
    lines += [f"{line.source_line or '':>6}  {line.text}" for line in page.lines]
    return "\n".join(map(printable, lines))


def findings_text(findings: Findings, explain: bool) -> str:
    if findings.whole is None:
        return "\n\n".join(
            "\n".join(_claim(result, findings, explain)) for result in findings.results
        )
    lines = []
    for piece in findings.whole.statements:
        if (result := piece.result) is None:
            lines.append(_wrapped(f"[skipped: {piece.skipped}] {piece.text}", "  "))
            continue
        verdict = result.verdict
        review = ", needs review" if findings.needs_review(result) else ""
        lines.append(
            _wrapped(
                f"[{verdict.label} {percent(verdict.confidence)}{review}] {piece.text}",
                f"{MARKS[verdict.label]} ",
            )
        )
        if piece.unclear_subject:
            lines.append("    Its subject is unclear, so it was checked as written.")
        elif result.claim.text != piece.text:
            lines.append(_wrapped(f"checked as: {result.claim.text}", "    "))
        lines += _evidence(result, explain, None if explain else _TEXT_EVIDENCE)
    return "\n".join(
        [*lines, "", printable(f"According to {findings.corpus}: {findings.summary()}.")]
    )


def _claim(result: Result, findings: Findings, explain: bool) -> Iterator[str]:
    verdict = result.verdict
    yield _wrapped(result.claim.text, "")
    review = " - needs review" if findings.needs_review(result) else ""
    yield printable(
        f"{MARKS[verdict.label]} {verdict.label} ({percent(verdict.confidence)}), "
        f"according to {findings.corpus}{review}"
    )
    yield from _evidence(result, explain, None)


def _evidence(result: Result, explain: bool, limit: int | None) -> Iterator[str]:
    why = result.verdict.explanation if explain else None
    if not result.evidence:
        yield "  No sentence there bears on this claim."
        return
    for number, sentence in enumerate(result.evidence[:limit], 1):
        where = f"{sentence.title or sentence.page}; {citation(sentence)}"
        yield _wrapped(
            f"{sentence.quote or sentence.text} [{where}]",
            f"  {number}. ",
        )
        if sentence.quote:
            yield _wrapped(f"read as: {sentence.text}", "     ")
        if why:
            stance = why.stances[number - 1]
            weight = (
                f"weight {percent(stance.weight)}" if stance.read else "set aside as less relevant"
            )
            yield f"     -> {stance.stance}, {weight}"
    if why:
        yield from _workings(why)


def _workings(why: Explanation) -> Iterator[str]:
    read = [number for number, stance in enumerate(why.stances, 1) if stance.read]
    names = ["claim", *map(str, read)]
    for graph, attention in [
        ("claim-evidence", why.claim_attention),
        ("evidence-evidence", why.evidence_attention),
    ]:
        if attention:
            yield f"  Attention in the {graph} graph (each row attends to the columns)"
            yield from _table(
                names, names, tuple(tuple(attention[i][j] for j in (0, *read)) for i in (0, *read))
            )
    for number, agreement in enumerate(why.agreement, 1):
        yield f"  Agreement after routing round {number}"
        yield from _table(names[1:], LABELS, tuple(agreement[i - 1] for i in read))


def _table(rows: Sequence[str], columns: Sequence[str], values: Matrix) -> Iterator[str]:
    widths = [max(len(name), 5) + 2 for name in columns]
    yield " " * 9 + "".join(f"{name:>{width}}" for name, width in zip(columns, widths, strict=True))
    for name, row in zip(rows, values, strict=True):
        yield f"{name:>9}" + "".join(
            f"{value:>{width}.2f}" for value, width in zip(row, widths, strict=True)
        )


def _wrapped(text: str, prefix: str) -> str:
    return textwrap.fill(
        printable(text),
        min(shutil.get_terminal_size((_MAX_WIDTH, 0)).columns, _MAX_WIDTH),
        initial_indent=prefix,
        subsequent_indent=" " * len(prefix),
        break_long_words=False,
        break_on_hyphens=False,
    )

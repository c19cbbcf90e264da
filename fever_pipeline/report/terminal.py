"""Verdicts as plain text."""

import re
import shutil
import textwrap
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

from fever_pipeline.core.records import (
    LABELS,
    OUTCOME_OF_LABEL,
    Explanation,
    Matrix,
    Result,
    Statement,
)
from fever_pipeline.report.findings import SIGNS, Findings, citation, percent
from fever_pipeline.report.wording import MISQUOTES
from fever_pipeline.text.alignment import line_starts
from fever_pipeline.text.normal_forms import shortened

if TYPE_CHECKING:
    from fever_pipeline.corpus.pages import Page

# Control codes could redraw the screen, and bidirectional overrides could reorder it.
_UNSAFE = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MAX_WIDTH = 100
_TEXT_EVIDENCE = 2
_QUOTED_CHARACTERS = 160


def printable(text: str) -> str:
    return _UNSAFE.sub(lambda match: " " if match[0].isspace() else ascii(match[0])[1:-1], text)


def page_text(page: "Page") -> str:
    """A passage's sentences as models read them, each after its line in the file."""
    lines = [f"{page.title} [{', '.join(filter(None, [page.id, page.place]))}]"]
    lines += [f"{line.source_line or '':>6}  {line.text}" for line in page.lines]
    return "\n".join(map(printable, lines))


def quoted(words: str) -> str:
    return f'"{shortened(" ".join(words.split()), _QUOTED_CHARACTERS)}"'


def claims_report(findings: Findings, explain: bool) -> str:
    reports = ("\n".join(_claim(result, findings, explain)) for result in findings.results)
    return "\n\n".join([*reports, *map(printable, findings.gaps)])


def text_report(findings: Findings, name: str, shows_all: bool, explain: bool) -> str:
    """A line for each problem, in the form that editors jump to, and then the tally."""
    starts = line_starts(findings.text)
    lines = []
    for part in findings.statements:
        at = part.spans[0].start if part.spans else part.start
        line = bisect_right(starts, at)
        place = f"{name}:{line}:{at - starts[line - 1] + 1}"
        is_doubted = part.result and findings.needs_review(part.result)
        if part.spans or part.unchecked or is_doubted or shows_all:
            lines.append(printable(f"{place}: {_finding(part, findings)}"))
        if shows_all and part.result:
            lines += _evidence(part.result, explain, None if explain else _TEXT_EVIDENCE)
    tally = f"According to {findings.corpus}: {findings.summary()}."
    return "\n".join([*lines, *map(printable, [*findings.gaps, tally])])


def _finding(part: Statement, findings: Findings) -> str:
    if (result := part.result) is None:
        return (
            f"{'unchecked' if part.unchecked else 'skipped'} ({part.skipped}): {quoted(part.text)}"
        )
    verdict = result.verdict
    words = ", ".join(quoted(findings.text[each.start : each.end]) for each in part.spans)
    notes = ["close call"] * verdict.is_close_call + ["needs review"] * findings.needs_review(
        result
    )
    notes += [MISQUOTES[verdict.misquoted]] if verdict.misquoted else []
    notes += ["its subject is unclear"] * part.unclear_subject
    finding = (
        f"{OUTCOME_OF_LABEL[verdict.label]}: {words or quoted(part.text)}{_source_says(result)}"
    )
    return finding + f" ({', '.join(notes)})" * bool(notes)


def _source_says(result: Result) -> str:
    if (says := result.verdict.source_says) is None:
        return ""
    sentence = result.evidence[says.sentence]
    is_file = sentence.source and "://" not in sentence.source
    source = PureWindowsPath(sentence.source).name if is_file else sentence.title or "the source"
    return f"; {source} says {quoted(says.text)}"


def _claim(result: Result, findings: Findings, explain: bool) -> Iterator[str]:
    verdict, claim = result.verdict, result.claim.text
    yield _wrapped(claim, "")
    sureness = MISQUOTES[verdict.misquoted] if verdict.misquoted else percent(verdict.confidence)
    review = " - needs review" if findings.needs_review(result) else ""
    yield printable(
        f"{SIGNS[verdict.label]} {verdict.label} ({sureness}), "
        f"according to {findings.corpus}{review}"
    )
    if verdict.verified_by:
        yield printable(f"  judged by {verdict.verified_by}")
    if verdict.source_says:
        words = ", ".join(quoted(claim[each.start : each.end]) for each in verdict.spans)
        yield _wrapped(f"wrong: {words}{_source_says(result)}", "  ")
    yield from _evidence(result.deciding_first(), explain, None)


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

"""`fever check`: verdicts for a person."""

import json
import os
import re
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from fever_pipeline.cli.gates import FAILED_STATUS, Gates
from fever_pipeline.cli.options import (
    AsJson,
    Explain,
    Html,
    MinConfidence,
    PipelineFlags,
    RuleFlags,
)
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer, Claim, Result, Setting

if TYPE_CHECKING:
    from fever_pipeline.corpus.query import Query
    from fever_pipeline.pipeline.stage_chain import StageChain

_BAR_FROM = 20
_FILE_NAME = re.compile(
    r"(?i)(?:\S+ ){0,2}\S+\.(?:txt|md|mdx|rst|html?|pdf|docx?|pptx|xlsx|[ct]sv|jsonl?)"
)
_PATH = re.compile(r"\S*(?:[^\W\d][/\\]|[/\\][^\W\d])\S*|\S*[^\W\d]\.[^\W\d]{2,5}")


def check(
    claims: Annotated[
        list[str] | None, Argument(metavar="CLAIM...", help="Each in quotation marks.")
    ] = None,
    *,
    text: Annotated[
        Path | None,
        Option(metavar="FILE", help="Check an article or an answer; - for standard input."),
    ] = None,
    question: Annotated[str, Option(help="The question that the text or the claims answer.")] = "",
    context: Annotated[
        list[Path] | None,
        Option(metavar="PATH...", help="Check against these files or folders, with no index."),
    ] = None,
    show_all: Annotated[
        bool, Option("--all", help="Show every statement of a text, and not only its problems.")
    ] = False,
    as_json: AsJson = False,
    html: Html = None,
    explain: Explain = False,
    min_confidence: MinConfidence = None,
    rule_flags: RuleFlags,
    fail_on: Annotated[
        list[str] | None,
        Option(
            metavar="LABEL",
            help="Exit with status 1 on refutes, supports or nei, which takes in what is "
            "unchecked. "
            "May be repeated.",
        ),
    ] = None,
    flags: PipelineFlags,
) -> None:
    """Check claims or a text, and print each verdict with its evidence."""
    from fever_pipeline.corpus.context import ContextPages
    from fever_pipeline.corpus.query import Query
    from fever_pipeline.formats.decoding import decode, file_name, read_bytes
    from fever_pipeline.formats.destinations import check_destinations, real_file
    from fever_pipeline.report import terminal
    from fever_pipeline.report.findings import Findings

    claims, context = _claims_and_paths(claims or [], context or [], bool(text), bool(question))
    if rule_flags != RuleFlags() and not text:
        raise FeverError(
            "--threshold and --max-risk are for a text. Add --text, or leave them out."
        )
    gates = Gates.parse(fail_on)
    check_destinations({"--html": html}, [text, *context, *flags.inputs()])
    chain = flags.chain()
    explained = explain or bool(html and chain.can_explain)
    if text:
        written = decode(read_bytes(text), file_name(text))
        answer = Answer(written, question, context or None, real_file(text))
        checking = chain.start_check(answer, rule_flags.rules())
        checking.add(_results(chain, checking.queries, explained))
        findings, sources = Findings.of_check(checking), checking.context
    else:
        sources = ContextPages(context) if context else None
        queries = [Query(Claim(n, c, Setting(question)), sources) for n, c in enumerate(claims, 1)]
        findings = Findings.of_claims(_results(chain, queries, explained), sources, chain)
    findings = replace(findings, min_confidence=min_confidence)
    if html:
        from fever_pipeline.core.storage import write_text
        from fever_pipeline.report.pages import check_page

        passages = chain.passages(findings.results, sources)
        write_text(html, check_page(replace(findings, passages=passages)))
    if as_json:
        print(*map(json.dumps, findings.rows()), sep="\n")
    elif text:
        print(terminal.text_report(findings, file_name(text), show_all or explain, explain))
    else:
        print(terminal.claims_report(findings, explain))
    if fail_on and findings.gaps:
        raise FeverError(
            f"Not all sources were read, so --fail-on cannot decide. {findings.gaps[0]}"
        )
    if gates.labels & findings.labels:
        raise Exit(FAILED_STATUS)


def _claims_and_paths(
    arguments: list[str], context: list[Path], has_text: bool, has_question: bool
) -> tuple[list[str], list[Path]]:
    """In `--context a b`, all but the first path arrive as arguments. With a question, even a
    file's name may be the answer."""

    def is_path(argument: str) -> bool:
        if context and (has_text or os.path.exists(argument)):  # noqa: PTH110 (any length)
            return True
        is_bare_word = bool(context) and argument.replace("-", "_").isidentifier()
        looks_so = _FILE_NAME.fullmatch(argument) or _PATH.fullmatch(argument) or is_bare_word
        return bool(looks_so) and not has_question

    paths = list(filter(is_path, arguments))
    if paths and not context:
        raise FeverError(
            f"{paths[0]} looks like a file, and not a claim. To check a text, use --text "
            f"{paths[0]}."
        )
    claims = [each for each in arguments if each not in paths]
    if missing := [path for path in paths if not os.path.exists(path)]:  # noqa: PTH110
        raise FeverError(f"There is no file or folder {missing[0]}. Check the path.")
    if bool(claims) == has_text:
        raise FeverError(
            'Give claims or --text FILE, and not both: fever check "Paris is in France."'
        )
    return claims, [*context, *map(Path, paths)]


def _results(chain: "StageChain", queries: "list[Query]", explain: bool) -> list[Result]:
    results = chain.results(queries, explain)
    if len(queries) < _BAR_FROM:
        return list(results)
    from fever_pipeline.core.progress import progress

    return list(progress("check", "claim", len(queries), iterable=results))

"""`fever audit`: answers against the contexts that they were written from."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import astuple, dataclass, replace
from functools import partial
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from fever_pipeline.cli.files import STANDARD_OUTPUT, EngineFlags, Out, Source, write_processed
from fever_pipeline.cli.gates import CITATION, FAILED_STATUS, WORSE, Gates
from fever_pipeline.cli.options import Html, InputFlags, PipelineFlags, RuleFlags
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import Answer, Outcome
from fever_pipeline.formats.fields import Row, RowError

if TYPE_CHECKING:
    from fever_pipeline.formats.claim_file import ClaimFile
    from fever_pipeline.scoring.audits import Audited


@dataclass(frozen=True)
class DecisionFlags:
    fail_on: Annotated[
        list[str] | None,
        Option(
            metavar="WHAT",
            help="Exit with status 1 on refutes, nei (which takes in unchecked answers), supports, "
            "citation, or worse (with --against). May be repeated.",
        ),
    ] = None
    max_flagged: Annotated[
        float | None, Option(min=0, max=1, help="Exit with status 1 if a larger share is flagged.")
    ] = None
    against: Annotated[
        Path | None, Option(metavar="FILE", help="An earlier audit, to compare with by id.")
    ] = None
    summary: Annotated[Path | None, Option(metavar="FILE", help="Write the summary as JSON.")] = (
        None
    )
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML, for CI.")] = None

    def gates(self) -> Gates:
        gates = Gates.parse(self.fail_on, (CITATION, WORSE), self.max_flagged)
        if WORSE in gates.others and not self.against:
            raise FeverError("--fail-on worse needs an earlier audit. Add --against FILE.")
        return gates


def audit(
    source: Source,
    *,
    out: Out = STANDARD_OUTPUT,
    field: Annotated[
        list[str] | None,
        Option(metavar="OURS=YOURS", help="Your name for answer, context or question. Repeatable."),
    ] = None,
    rule_flags: RuleFlags,
    decision: DecisionFlags,
    html: Html = None,
    engine: EngineFlags,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Check each row's `answer` against its `context`, statement by statement.

    Rows from RAGAS, DeepEval and LangChain, and chat logs, work as they are.
    """
    from fever_pipeline.core.digest import digest
    from fever_pipeline.core.storage import write_text
    from fever_pipeline.formats.destinations import check_destinations
    from fever_pipeline.formats.journal import Journal
    from fever_pipeline.pipeline import rows
    from fever_pipeline.pipeline.stage_chain import StageChain
    from fever_pipeline.report.audit_page import Reviewed, audit_page
    from fever_pipeline.scoring.audits import audited, read_audit

    gates, rules = decision.gates(), rule_flags.rules()
    outputs = {
        "--out": out,
        "--html": html,
        "--summary": decision.summary,
        "--junit": decision.junit,
    }
    check_destinations(outputs, [source, decision.against, *flags.inputs()])
    earlier = read_audit(decision.against) if decision.against else None
    file = _answer_file(source, field or [], input_flags)
    work = engine.spread(partial(rows.audit, rules=rules), flags)
    journal = None
    if out != STANDARD_OUTPUT and (out.is_file() or not out.exists()):
        # The workers' device may be on another machine.
        models = StageChain(replace(flags.choices(), device="auto")).answers_fingerprint
        journal = Journal(out, digest(models, flags.device, astuple(rules)))
        work = partial(journal.rows, work=work)
    answers: list[Audited] = []
    reviewed: list[Reviewed] = []

    def noted(row: Row, answer: Answer | RowError) -> None:
        answers.append(audited(row))
        if html:
            reviewed.append(Reviewed(row, answer if isinstance(answer, Answer) else None))

    write_processed("audit", file, out, partial(_with_broken_rows, work), noted)
    if html:
        write_text(html, audit_page(reviewed, rules.threshold, rules.max_risk))
    if journal:
        journal.remove()
    _decide(answers, earlier, gates, decision)


def _answer_file(source: Path, field: list[str], input_flags: InputFlags) -> "ClaimFile[Any]":
    from fever_pipeline.formats.answers import ANSWER_COLUMNS, answer, field_names
    from fever_pipeline.formats.claim_file import ClaimFile

    names = field_names(field)
    options = replace(input_flags, id_column=names.get("id", input_flags.id_column)).read_options()
    header = (
        (names["answer"], names["answer"].split(".")[0]) if "answer" in names else ANSWER_COLUMNS
    )
    return ClaimFile(source, partial(answer, names=names), options, header, keeps_broken=True)


def _with_broken_rows(
    work: Callable[[Iterable[Any]], Iterable[Row]], items: Iterator[Answer | RowError]
) -> Iterator[Row]:
    """A row that is no answer is unchecked, and says why."""
    for_work, in_order = tee(items)
    answers = ((e.text, e.question, e.context) for e in for_work if isinstance(e, Answer))
    checked = iter(work(answers))
    empty = dict.fromkeys(("predicted_label", "supported_share", "risk", "checked_against"))
    for each in in_order:
        if isinstance(each, Answer):
            yield next(checked)
        else:
            yield {"outcome": Outcome.UNCHECKED, **empty, "error": str(each), "statements": []}
    next(checked, None)  # Lets the workers, or Ray, shut down.


def _decide(
    answers: "list[Audited]", earlier: "list[Audited] | None", gates: Gates, flags: DecisionFlags
) -> None:
    from fever_pipeline.core.storage import write_json, write_text
    from fever_pipeline.report.audit_text import junit_xml, summary_text
    from fever_pipeline.scoring.audit_summary import changes, summary

    figures = summary(answers)
    if earlier is not None:
        figures["against"] = changes(answers, earlier)
    figures["failures"] = list(gates.failures(answers, figures))
    if flags.summary:
        write_json(flags.summary, figures)
    if flags.junit:
        write_text(flags.junit, junit_xml(answers, CITATION in gates.others))
    sys.stdout.flush()
    print(summary_text(figures), file=sys.stderr)
    if figures["failures"]:
        raise Exit(FAILED_STATUS)

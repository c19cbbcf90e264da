"""An audit's summary and an audit's score, as plain text and for CI."""

import re
from collections.abc import Iterator, Sequence
from xml.etree import ElementTree

from fever_pipeline.core.records import OUTCOME_OF_LABEL, Label, Outcome
from fever_pipeline.report.score_text import Table, table_lines
from fever_pipeline.report.terminal import printable, quoted
from fever_pipeline.scoring.answer_figures import HEADLINE
from fever_pipeline.scoring.audits import Audited, Problem
from fever_pipeline.scoring.figures import Figures

_LISTED_IDS, _LISTED_PROBLEMS = 10, 3
_NOT_IN_XML = re.compile("[\ud800-\udfff\ufffe\uffff]")


def problem_text(problem: Problem) -> str:
    kind = OUTCOME_OF_LABEL[Label(problem.kind)] if problem.kind in tuple(Label) else problem.kind
    says = f"; the source says {quoted(problem.source_says)}" if problem.source_says else ""
    return f"{kind}: {quoted(problem.words)}{says}"


def listed_ids(ids: Sequence[object]) -> str:
    more = len(ids) - _LISTED_IDS
    return ", ".join(map(str, ids[:_LISTED_IDS])) + f" and {more:,} more" * (more > 0)


def summary_text(figures: Figures) -> str:
    outcomes = ", ".join(f"{count:,} {name}" for name, count in figures["outcomes"].items())
    low, high = figures["flagged_interval"]
    lines = [
        f"{figures['answers']:,} answers: {outcomes}.",
        f"Flagged: {figures['flagged_rate']:.1%} (95% interval {low:.1%} to {high:.1%}).",
    ]
    for each in figures["riskiest"]:
        risk = "" if each["risk"] is None else f" (risk {each['risk']:.0%})"
        problems = (problem_text(Problem(**p)) for p in each["problems"][:_LISTED_PROBLEMS])
        lines.append(f"  {each['id']}{risk}: {' | '.join(problems)}")
    if ids := figures["bad_citations"]:
        lines.append(f"With a wrong citation: {listed_ids(ids)}.")
    if "against" in figures:
        lines += _changes_lines(figures["against"])
    lines += (f"Failed: {reason}" for reason in figures.get("failures", ()))
    return "\n".join(map(printable, lines))


def _changes_lines(changes: Figures) -> Iterator[str]:
    chance = "beyond chance" if changes["beyond_chance"] else "within chance"
    yield (
        f"Against the earlier audit, on {changes['compared']:,} answers: "
        f"{len(changes['newly_flagged']):,} newly flagged, {len(changes['mended']):,} mended. "
        f"That is {chance} (p = {changes['p_value']:.2g})."
    )
    for name in ("newly_flagged", "mended"):
        if changes[name]:
            yield f"  {name.replace('_', ' ').capitalize()}: {listed_ids(changes[name])}"
    if changes["only_new"] or changes["only_old"]:
        yield f"  Not compared: {changes['only_new']:,} new ids, {changes['only_old']:,} gone."


def junit_xml(answers: Sequence[Audited], fails_on_citations: bool) -> str:
    """A test case for each answer. One that is flagged fails, and one that declined is skipped."""
    suite = ElementTree.Element("testsuite", name="fever audit", tests=str(len(answers)))
    for each in answers:
        case = ElementTree.SubElement(
            suite, "testcase", classname="answers", name=_xml(str(each.id))
        )
        problems = [*each.problems, *(each.bad_citations if fails_on_citations else ())]
        if each.is_flagged or problems:
            lines = [_xml(problem_text(problem)) for problem in problems] or [each.outcome.value]
            failure = ElementTree.SubElement(
                case, "failure", type=each.outcome.value, message=lines[0]
            )
            failure.text = "\n".join(lines)
        elif each.outcome is Outcome.DECLINED:
            ElementTree.SubElement(case, "skipped", message="declined")
    for name, tag in (("failures", "failure"), ("skipped", "skipped"), ("errors", "error")):
        suite.set(name, str(len(suite.findall(f"testcase/{tag}"))))
    return ElementTree.tostring(suite, "unicode", xml_declaration=True) + "\n"


def _xml(text: str) -> str:
    return _NOT_IN_XML.sub("\ufffd", printable(text))


def threshold_table(figures: Figures) -> Table:
    columns = ["caught", "false_alarms", "balanced_accuracy"]
    rows = [
        [f"{r['max_risk']:g}", *(f"{r[c]:.3f}" for c in columns)] for r in figures["thresholds"]
    ]
    return Table("With --max-risk", columns, rows)


def threshold_advice(figures: Figures) -> str:
    if not (row := figures["for_false_alarms"]):
        return (
            "The labels are all alike, so no threshold can be chosen. Label answers of both kinds."
        )
    return (
        f"For at most {row['wanted']:.0%} false alarms, use --max-risk {row['max_risk']:g}. On "
        "these "
        f"answers that catches {row['caught']:.0%}, with {row['false_alarms']:.0%} false alarms."
    )


def answer_score_text(figures: Figures) -> str:
    lines = [
        "{:<20}{:.3f}  (95% interval {:.3f} to {:.3f})".format(
            n, figures[n], *figures["intervals"][n]
        )
        for n in HEADLINE
        if figures[n] is not None
    ]
    lines.append(f"{'answers':<20}{figures['answers']}, of which {figures['wrong_answers']} wrong")
    if figures["thresholds"]:
        lines += ["", *table_lines(threshold_table(figures))]
    lines += ["", threshold_advice(figures)]
    if "against" in figures:
        lines += map(printable, _changes_lines(figures["against"]))
    return "\n".join(lines)

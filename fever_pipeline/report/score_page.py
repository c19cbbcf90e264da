"""`fever score --html`: the figures, and as many of the errors as keep the file small."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from fever_pipeline.corpus.pages import PageSource, page_title
from fever_pipeline.formats.fields import Row
from fever_pipeline.report.findings import percent
from fever_pipeline.report.pages import render
from fever_pipeline.report.score_text import headline_names, tables
from fever_pipeline.scoring.figures import Figures, evidence_obstacle
from fever_pipeline.scoring.gold import Pointer
from fever_pipeline.scoring.prediction import Outcome
from fever_pipeline.text.normal_forms import nfc

_CASE_BYTES = 8_000_000
# JSON in a page spells these as six characters.
_ESCAPED = "<>&'"
_EVIDENCE_ALONE = ("only the other run found the evidence", "only this run found the evidence")
_STAGES = {"page missed": "retriever", "sentence missed": "selector"}


class Case(NamedTuple):
    """A claim that this run got wrong, or on which it differs from the other."""

    causes: list[str]
    stage: str | None
    ours: Outcome
    theirs: Outcome | None


def cases(ours: Sequence[Outcome], theirs: Sequence[Outcome] | None) -> list[Case]:
    with_evidence = evidence_obstacle(ours) is None
    found = []
    for outcome, other in zip_longest(ours, theirs or ()):
        cause = outcome.error_cause(with_evidence)
        causes = [cause] if cause else []
        if other and (winner := _winner(outcome, other)):
            causes.append(f"only {winner} run right")
        elif other and _differ_in_evidence_alone(outcome, other):
            causes.append(_EVIDENCE_ALONE[outcome.has_whole_group])
        if causes:
            found.append(Case(causes, cause and _STAGES.get(cause, "verifier"), outcome, other))
    return found


def case_json(case: Case, corpus: PageSource | None) -> Row:
    gold, runs = case.ours.gold, [each for each in (case.ours, case.theirs) if each]
    texts = {(s.page, s.line): s.text for run in runs for s in run.prediction.sentences}
    if corpus:
        wanted = {*gold.pointers, *(pointer for run in runs for pointer in run.counted_evidence)}
        pages = {nfc(page.id): page for page in corpus.existing(sorted({p for p, _ in wanted}))}
        for page, number in wanted:
            for line in pages[nfc(page)].lines if nfc(page) in pages else ():
                if line.number == number:
                    texts[page, number] = line.text

    def described(pointer: Pointer, tag: str) -> str:
        text = f": {texts[pointer]}" if pointer in texts else ""
        return f"{tag}{page_title(pointer[0])}, id {pointer[1]}{text}"

    def side(run: Outcome) -> Row:
        said = run.prediction
        sureness = f" ({percent(said.confidence)})" if said.confidence else ""
        evidence = [described(p, "[gold] " * (p in gold.pointers)) for p in run.counted_evidence]
        return {"verdict": f"{said.label or 'no verdict'}{sureness}", "evidence": evidence}

    found = case.ours.counted_evidence
    groups = [
        " + ".join(described(p, "[missed] " * (p not in found)) for p in sorted(group))
        for group in gold.groups
    ]
    return {
        "id": gold.claim.id,
        "claim": gold.claim.text or case.ours.prediction.claim.text,
        "causes": case.causes,
        "lost_by": case.stage,
        "gold": {"verdict": gold.label, "evidence": groups},
        "this_run": side(case.ours),
        "other_run": side(case.theirs) if case.theirs else None,
    }


def score_page(
    figures: Figures,
    found: Sequence[Case],
    corpus: PageSource | None,
    name: str,
    other_name: str | None,
) -> str:
    kept, size = {}, 0
    for position in _each_cause_in_turn(found):
        row = case_json(found[position], corpus)
        row["id"] = str(row["id"])  # A script would round a long number.
        written = json.dumps(row)
        size += len(written) + 5 * sum(map(written.count, _ESCAPED))
        if size > _CASE_BYTES:
            break
        kept[position] = row
    return render(
        "score.html",
        name=name,
        other_name=other_name,
        figures=figures,
        headline=headline_names(figures),
        tables=tables({**figures, "against": {}}),
        cases=[kept[position] for position in sorted(kept)],
        total=len(found),
        causes=sorted(Counter(cause for case in found for cause in case.causes).items()),
    )


def _winner(ours: Outcome, theirs: Outcome) -> str | None:
    """By label; for runs of the earlier stages, by what they found."""
    if ours.prediction.label and theirs.prediction.label:
        right = ours.has_right_label, theirs.has_right_label
    elif ours.prediction.evidence is not None and theirs.prediction.evidence is not None:
        right = ours.has_whole_group, theirs.has_whole_group
    else:
        right = ours.has_retrieved_pages, theirs.has_retrieved_pages
    return {(True, False): "this", (False, True): "the other"}.get(right)


def _differ_in_evidence_alone(ours: Outcome, theirs: Outcome) -> bool:
    are_given = ours.prediction.evidence is not None and theirs.prediction.evidence is not None
    return are_given and bool(ours.gold.groups) and ours.has_whole_group != theirs.has_whole_group


def run_names(ours: Path, theirs: Path | None) -> tuple[str, str | None]:
    """The files' names, with as many of their folders as tell them apart."""
    if theirs is None:
        return ours.name, None
    one, other = ours.resolve().parts, theirs.resolve().parts
    depths = (n for n in range(1, len(one) + 1) if one[-n:] != other[-n:])
    depth = next(depths, 1)
    return str(Path(*one[-depth:])), str(Path(*other[-depth:]))


def _each_cause_in_turn(found: Sequence[Case]) -> Iterator[int]:
    """So that a rare cause is not what is left out, and two runs' gains are cut alike."""
    by_causes: dict[str, list[int]] = {}
    for position, case in enumerate(found):
        by_causes.setdefault(case.causes[-1], []).append(position)
    return (each for turn in zip_longest(*by_causes.values()) for each in turn if each is not None)

"""The stages from parsed rows to the fields that they add, as the file commands run them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import MAX_EVIDENCE, Claim, Sentence
from fever_pipeline.corpus.pages import PageSource
from fever_pipeline.formats.record_json import (
    Row,
    deciding_json,
    evidence_json,
    result_json,
    text_json,
    verdict_json,
)
from fever_pipeline.pipeline.pipeline import Pipeline
from fever_pipeline.scoring.gold import Gold, Pointer
from fever_pipeline.text.normal_forms import nfc


def run(
    pipeline: Pipeline, claims: Iterable[Any], explain: bool, min_confidence: float | None
) -> Iterator[Row]:
    """`claims` are (id, text)."""
    results = pipeline.run((Claim(*fields) for fields in claims), explain=explain)
    return (result_json(result, min_confidence) for result in results)


def audit(pipeline: Pipeline, answers: Iterable[Any], threshold: float | None) -> Iterator[Row]:
    """`answers` are (answer, context)."""
    return (text_json(pipeline.check_text(*each, threshold=threshold)) for each in answers)


def retrieve(pipeline: Pipeline, claims: Iterable[Claim]) -> Iterator[Row]:
    for batch in batched(claims, _batch_size(pipeline)):
        yield from ({"predicted_pages": pages} for pages in pipeline.retrieve(batch))


def select(pipeline: Pipeline, items: Iterable[tuple[Claim, Sequence[str]]]) -> Iterator[Row]:
    for batch in batched(items, _batch_size(pipeline)):
        claims, pages = zip(*batch, strict=True)
        yield from map(evidence_json, pipeline.select(claims, pages))


def select_gold(pipeline: Pipeline, golds: Iterable[Gold]) -> Iterator[Row]:
    """Claims without gold evidence get the selector's, since none would give their label away."""
    for batch in batched(golds, _batch_size(pipeline)):
        unverifiable = [gold.claim for gold in batch if not gold.groups]
        found = iter(pipeline.select(unverifiable, pipeline.retrieve(unverifiable)))
        for gold in batch:
            evidence = (
                _gold_sentences(gold, pipeline._builder.corpus) if gold.groups else next(found)
            )
            yield evidence_json(evidence) | {"oracle_evidence": True}


def verify(
    pipeline: Pipeline,
    items: Iterable[tuple[Claim, Sequence[Sentence], Any]],
    explain: bool,
    min_confidence: float | None,
) -> Iterator[Row]:
    """An item is a claim, its sentences, and those sentences as the row gave them."""
    for batch in batched(items, _batch_size(pipeline)):
        claims, evidence, given = zip(*batch, strict=True)
        verdicts = pipeline.verify(claims, evidence, explain=explain)
        for verdict, as_given in zip(verdicts, given, strict=True):
            yield deciding_json(as_given, verdict) | verdict_json(verdict, min_confidence)


def _batch_size(pipeline: Pipeline) -> int:
    return max(pipeline._builder.runtime.claims_per_batch, 64)


def _gold_sentences(gold: Gold, corpus: PageSource) -> list[Sentence]:
    """Whole groups, shortest first, as far as five sentences go. The corpus may lack some."""
    known: dict[Pointer, Sentence] = {}
    for page in corpus.existing(sorted({page for page, _ in gold.pointers})):
        known |= {(nfc(page.id), line.number): page.sentence(line) for line in page.lines}
    groups = [[(nfc(page), line) for page, line in sorted(group)] for group in gold.groups]
    whole = sorted((group for group in groups if known.keys() >= set(group)), key=len)
    chosen = dict.fromkeys(whole[0] if whole else (p for g in groups for p in g if p in known))
    for group in whole[1:]:
        if len(chosen.keys() | group) <= MAX_EVIDENCE:
            chosen |= dict.fromkeys(group)
    if not chosen:
        raise FeverError(
            f"The corpus has none of the gold sentences of claim {gold.claim.id}. Pass the --index "
            "that the gold file cites, or take the claim out."
        )
    return [replace(known[pointer], score=1.0) for pointer in chosen][:MAX_EVIDENCE]

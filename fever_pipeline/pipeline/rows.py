"""The stages from parsed rows to the fields that they add, as the file commands run them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from fever_pipeline.core.batching import batched
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.records import MAX_EVIDENCE, Answer, Claim, Sentence, Setting, Verdict
from fever_pipeline.corpus.pages import PageSource
from fever_pipeline.corpus.query import Query
from fever_pipeline.formats.fields import Row
from fever_pipeline.formats.schema import ClaimRow, EvidenceFields, TextFields, VerdictFields
from fever_pipeline.pipeline.stage_chain import StageChain
from fever_pipeline.scoring.gold import Gold, Pointer
from fever_pipeline.text.normal_forms import nfc

if TYPE_CHECKING:
    from fever_pipeline.answers.finish import Rules


def run(
    chain: StageChain, claims: Iterable[Any], explain: bool, min_confidence: float | None
) -> Iterator[Row]:
    """`claims` are (id, text, question)."""
    queries = (Query(Claim(name, text, Setting(question))) for name, text, question in claims)
    return (ClaimRow.of_result(r, min_confidence).row() for r in chain.results(queries, explain))


def audit(chain: StageChain, answers: Iterable[Any], rules: "Rules") -> Iterator[Row]:
    """`answers` are (text, question, context)."""
    results = chain.check_texts((Answer(*each) for each in answers), rules)
    return (TextFields.of_text(each).row() for each in results)


def retrieve(chain: StageChain, claims: Iterable[Claim]) -> Iterator[Row]:
    for batch in batched(claims, _batch_size(chain)):
        yield from ({"predicted_pages": pages} for pages in chain.retrieve(batch))


def select(chain: StageChain, items: Iterable[tuple[Claim, Sequence[str]]]) -> Iterator[Row]:
    for batch in batched(items, _batch_size(chain)):
        claims, pages = zip(*batch, strict=True)
        yield from (EvidenceFields.of_evidence(each).row() for each in chain.select(claims, pages))


def select_gold(chain: StageChain, golds: Iterable[Gold]) -> Iterator[Row]:
    """Claims without gold evidence get the selector's, since none would give their label away."""
    for batch in batched(golds, _batch_size(chain)):
        unverifiable = [gold.claim for gold in batch if not gold.groups]
        found = iter(chain.select(unverifiable, chain.retrieve(unverifiable)))
        for gold in batch:
            evidence = _gold_sentences(gold, chain.builder.corpus) if gold.groups else next(found)
            yield EvidenceFields.of_evidence(evidence).row() | {"oracle_evidence": True}


def verify(
    chain: StageChain,
    items: Iterable[tuple[Claim, Sequence[Sentence], Any]],
    explain: bool,
    min_confidence: float | None,
) -> Iterator[Row]:
    """An item is a claim, its sentences, and those sentences as the row gave them."""
    for batch in batched(items, _batch_size(chain)):
        claims, evidence, given = zip(*batch, strict=True)
        verdicts = chain.verify(claims, evidence, explain=explain)
        for verdict, as_given in zip(verdicts, given, strict=True):
            yield (
                _deciding(as_given, verdict)
                | VerdictFields.of_verdict(verdict, min_confidence).row()
            )


def _deciding(given: Any, verdict: Verdict) -> Row:
    """What `verify` adds for a row's `sentences`: a key on each, or a list beside plain strings."""
    if not isinstance(given, list) or not all(isinstance(each, dict) for each in given):
        return {"predicted_deciding": list(verdict.deciding)} if verdict.deciding else {}
    sentences = [{k: v for k, v in each.items() if k != "deciding"} for each in given]
    for sentence, share in zip(sentences, verdict.deciding, strict=False):
        sentence["deciding"] = share
    return {"sentences": sentences}


def _batch_size(chain: StageChain) -> int:
    return max(chain.builder.runtime.claims_per_batch, 64)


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

"""Whether verdicts rest on the evidence, and how the pipeline does outside FEVER."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import typer

from benchmarks.harness import WORK, Slice, Work, read, share, slice_index, write
from fever_pipeline import Claim, Label, Pipeline, Sentence, Verdict, build_index
from fever_pipeline.corpus.treebank import restore
from fever_pipeline.text.normal_forms import tidy


def main(
    data: Slice,
    work: Work = WORK,
    preset: str = "default",
    claims: Annotated[int, typer.Option(help="Of dev_report, to give unrelated evidence.")] = 600,
    fool_me_twice: Annotated[int | None, typer.Option(help="Check only its first claims.")] = None,
) -> None:
    pipeline = Pipeline(slice_index(data, work), preset=preset)
    _unrelated(pipeline, read(data / "dev_report.jsonl")[:claims])

    rows = read(data / "transfer/fever_symmetric_dev.jsonl")
    rows = rows[: len(rows) // 2]  # Choices are made on the second half.
    symmetric = [Claim(row["id"], restore(row["claim"])) for row in rows]
    _report(
        "FEVER-Symmetric",
        rows,
        pipeline.verify(symmetric, [[restore(row["evidence"])] for row in rows]),
    )
    _fool_me_twice(preset, read(data / "transfer/fool_me_twice_dev.jsonl"), fool_me_twice, work)


def _unrelated(pipeline: Pipeline, rows: Sequence[dict[str, Any]]) -> None:
    """Each claim gets the evidence of the next claim that shares none of its pages."""
    claims = [Claim(row["id"], row["claim"]) for row in rows]
    evidence = pipeline.select(claims, pipeline.retrieve(claims))
    pages = [{sentence.page for sentence in each} for each in evidence]
    swapped = [
        next(
            evidence[j]
            for j in [*range(i + 1, len(rows)), *range(i)]
            if pages[j] and not pages[i] & pages[j]
        )
        for i in range(len(rows))
    ]
    verdicts = pipeline.verify(claims, swapped)
    print(
        "NOT ENOUGH INFO on another topic's evidence",
        share(v.label is Label.NOT_ENOUGH_INFO for v in verdicts),
        flush=True,
    )


def _fool_me_twice(preset: str, rows: list[dict[str, Any]], limit: int | None, work: Path) -> None:
    documents: dict[str, set[str]] = {}
    for row in rows:
        texts = (each["text"] for each in row["gold_evidence"] + row["retrieved_evidence"])
        documents.setdefault(row["wikipedia_page"], set()).update(texts)
    # Sorted, so that a sentence's position says nothing of whether it is gold.
    corpus = write(
        work / "fool-me-twice.jsonl",
        ({"title": t, "text": sorted(s)} for t, s in documents.items()),
    )
    build_index(corpus, work / "fool-me-twice")
    pipeline, rows = Pipeline(work / "fool-me-twice", preset=preset), rows[:limit]
    claims = [Claim(row["id"], row["text"]) for row in rows]
    gold = [
        [
            Sentence("", 0, each["text"], title=row["wikipedia_page"])
            for each in row["gold_evidence"]
        ]
        for row in rows
    ]
    _report("FoolMeTwice, gold evidence", rows, pipeline.verify(claims, gold))

    results = list(pipeline.run(claims))
    found = [
        [_is_found(each, result.evidence) for each in its_gold]
        for its_gold, result in zip(gold, results, strict=True)
    ]
    print(f"FoolMeTwice as own documents ({len(documents)} pages): recall at 5")
    print("  of all gold sentences", share(map(all, found)))
    print("  of any", share(map(any, found)))
    _report("FoolMeTwice, end to end", rows, [result.verdict for result in results])


def _is_found(gold: Sentence, evidence: Sequence[Sentence]) -> bool:
    """Indexing may split a gold sentence again; over half of it must then be among the five."""
    text = tidy(gold.text)
    return 2 * sum(len(each.text) for each in evidence if each.text in text) > len(text)


def _report(name: str, rows: Sequence[dict[str, Any]], verdicts: Sequence[Verdict]) -> None:
    pairs = list(zip(rows, verdicts, strict=True))
    two = (Label.SUPPORTS, Label.REFUTES)
    print(name)
    print(
        "  between its two labels",
        share(max(two, key=v.probabilities.__getitem__) == row["label"] for row, v in pairs),
    )
    print(
        "  with all three allowed", share(v.label == row["label"] for row, v in pairs), flush=True
    )


if __name__ == "__main__":
    typer.run(main)

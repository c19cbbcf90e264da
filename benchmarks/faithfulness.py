"""Whether explanations point at the sentences that matter, on the slice's `dev_tune`."""

import statistics
from operator import attrgetter

import typer

from benchmarks.harness import WORK, Slice, Work, share, slice_index
from fever_pipeline import Pipeline
from fever_pipeline.formats.claim_file import ReadOptions
from fever_pipeline.scoring.matching import read_gold


def main(data: Slice, work: Work = WORK, claims: int = 600) -> None:
    golds = [g for g in read_gold(data / "dev_tune.jsonl", ReadOptions())[:claims] if g.groups]
    results = Pipeline(slice_index(data, work)).run([gold.claim for gold in golds], explain=True)
    cases = []
    for gold, result in zip(golds, results, strict=True):
        assert result.verdict.explanation
        pairs = zip(result.verdict.explanation.stances, result.evidence, strict=True)
        if read := [
            (stance, (s.page, s.line) in gold.pointers) for stance, s in pairs if stance.read
        ]:
            cases.append(read)
    print(
        "heaviest sentence is gold, all claims",
        share(max(c, key=lambda x: x[0].weight)[1] for c in cases),
    )

    contested = [case for case in cases if len(case) > 1]
    print("Claims with several sentences read:")
    print(
        "  a random one is gold",
        share(statistics.fmean(gold for _, gold in case) for case in contested),
    )
    for measure in ("routing_weight", "weight"):
        weight = attrgetter(measure)
        ranked = [sorted(case, key=lambda each: -weight(each[0])) for case in contested]
        heaviest = statistics.fmean(case[0][0].removal_effect for case in ranked)
        others = statistics.fmean(
            statistics.fmean(s.removal_effect for s, _ in case[1:]) for case in ranked
        )
        spread = statistics.fmean(weight(case[0][0]) - weight(case[-1][0]) for case in ranked)
        print(f"  by {measure}: the heaviest is gold", share(case[0][1] for case in ranked))
        print(
            f"    removing it moves {heaviest:.3f} of probability, another {others:.3f}; "
            f"heaviest minus lightest {spread:.3f}"
        )


if __name__ == "__main__":
    typer.run(main)

"""The paper's ablation: every variant trained on the same evidence, with several seeds."""

import statistics
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.progress import progress
from fever_pipeline.core.records import LABELS, Label
from fever_pipeline.scoring.comparison import bootstrap_interval
from fever_pipeline.scoring.gold import Gold
from fever_pipeline.scoring.prediction import Outcome, Prediction
from fever_pipeline.training.datasets import Case, Labelled
from fever_pipeline.training.job import Job
from fever_pipeline.training.verifier import Start, TrainableVerifier
from fever_pipeline.training.verifier_examples import Example, examples


class Variant(NamedTuple):
    """`paper` is its label accuracy and FEVER score on the whole dev set, in percent."""

    name: str
    changes: dict[str, Any]
    paper: tuple[float, float] | None = None
    encoder: str | None = None


VARIANTS = [
    Variant("HGRGA", {}, (80.67, 77.54)),
    Variant("without H_ce", {"graphs": "evidence-evidence"}, (75.64, 70.32)),
    Variant("without H_ee", {"graphs": "claim-evidence"}, (77.68, 73.52)),
    Variant("homogeneous graph", {"graphs": "homogeneous"}, (78.89, 75.93)),
    Variant("max aggregator", {"aggregator": "max"}, (77.33, 75.23)),
    Variant("mean aggregator", {"aggregator": "mean"}, (77.54, 74.97)),
    Variant("attention aggregator", {"aggregator": "attention"}, (77.92, 75.10)),
    Variant("L = 1", {"layers": 1}),
    Variant("L = 3", {"layers": 3}),
    Variant("M = 1", {"heads": 1}),
    Variant("M = 8", {"heads": 8}),
    Variant("plain classifier, no graph", {"graphs": "none", "aggregator": "mean"}),
]


def chosen_variants(names: Sequence[str], encoders: Sequence[str]) -> list[Variant]:
    """HGRGA always comes first, since the others are compared with it."""
    known = [each.name for each in VARIANTS]
    if unknown := [name for name in names if name not in known]:
        raise FeverError(f"There is no variant {unknown[0]!r}. Choose from {known}.")
    others = [each for each in VARIANTS[1:] if not names or each.name in names]
    return [VARIANTS[0], *others, *(Variant(f"encoder {e}", {}, encoder=e) for e in encoders)]


def run(
    job: Job,
    reported: Sequence[Labelled],
    start: Start,
    selector: str,
    seeds: int,
    variants: Sequence[Variant],
) -> list[dict[str, Any]]:
    recipe = start.recipe
    train, dev = job.training_examples(start, selector)
    cases = job.cases(reported, start, selector)
    held_out = examples(cases, start.input, job.is_main)
    runs: dict[str, list[list[Outcome]]] = {variant.name: [] for variant in variants}
    encoder, encoder_name = None, None
    with progress("ablation", "run", len(variants) * seeds, job.is_main) as bar:
        for variant in variants:
            for seed in range(seeds):
                varied = replace(
                    recipe,
                    encoder=variant.encoder or recipe.encoder,
                    architecture=replace(recipe.architecture, **variant.changes),
                    schedule=replace(recipe.schedule, seed=recipe.schedule.seed + seed),
                )
                its_start = replace(start, recipe=varied)
                if encoder is None or varied.fine_tune or varied.encoder != encoder_name:
                    encoder = its_start.encoder([*train, *dev, *held_out], job.accelerator)
                    encoder_name = varied.encoder
                model = TrainableVerifier(its_start, encoder, new_head_only=True)
                model.learn(train, dev, job.accelerator)
                runs[variant.name].append(_outcomes(model, job, held_out, reported, cases))
                job.accelerator.free_memory()
                bar.update()
    job.finish()
    return [_row(variant, runs[variant.name], runs[VARIANTS[0].name]) for variant in variants]


def table(rows: Sequence[dict[str, Any]]) -> str:
    lines = [
        "| variant | label accuracy | sd over seeds | against HGRGA | FEVER score | paper's "
        "accuracy, score |",
        "|---|---|---|---|---|---|",
    ]
    for row in rows:
        cells = [
            row["variant"],
            "{:.1f} ({:.1f} to {:.1f})".format(*row["label_accuracy"]),
            "" if row["seed_deviation"] is None else f"{row['seed_deviation']:.1f}",
            "{:+.1f} ({:+.1f} to {:+.1f})".format(*row["against_hgrga"])
            if row is not rows[0]
            else "",
            f"{row['fever_score'][0]:.1f}",
            "{:.2f}, {:.2f}".format(*row["paper"]) if row["paper"] else "",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _outcomes(
    model: TrainableVerifier,
    job: Job,
    held_out: Sequence[Example],
    rows: Sequence[Labelled],
    cases: Sequence[Case],
) -> list[Outcome]:
    scores = model.scores([each for each in held_out if each.graph.sentences], job.accelerator)
    said = iter(model.head.probabilities(scores).argmax(-1).tolist())
    outcomes = []
    for row, case, example in zip(rows, cases, held_out, strict=True):
        label = LABELS[next(said)] if example.graph.sentences else Label.NOT_ENOUGH_INFO
        nearest = label if label in case.labels else case.labels[0]
        gold = row if isinstance(row, Gold) else Gold(case.claim, nearest)
        pointers = tuple((sentence.page, sentence.line) for sentence in case.evidence)
        outcomes.append(Outcome(gold, Prediction(gold.claim, label, pointers)))
    return outcomes


def _row(variant: Variant, runs: list[list[Outcome]], full: list[list[Outcome]]) -> dict[str, Any]:
    """Each figure is [mean over seeds, low, high] in percent; the 95% interval is over claims."""

    def by_claim(outcomes: list[list[Outcome]], test: str) -> list[float]:
        return [
            100 * statistics.fmean(getattr(o, test) for o in claim)
            for claim in zip(*outcomes, strict=True)
        ]

    def with_interval(values: list[float]) -> list[float]:
        return [statistics.fmean(values), *bootstrap_interval(values)]

    accuracy = by_claim(runs, "has_right_label")
    gains = [a - b for a, b in zip(accuracy, by_claim(full, "has_right_label"), strict=True)]
    by_seed = [100 * statistics.fmean(each.has_right_label for each in run) for run in runs]
    return {
        "variant": variant.name,
        "label_accuracy": with_interval(accuracy),
        "seed_deviation": statistics.stdev(by_seed) if len(runs) > 1 else None,
        "against_hgrga": with_interval(gains),
        "fever_score": with_interval(by_claim(runs, "is_strictly_right")),
        "paper": variant.paper,
    }

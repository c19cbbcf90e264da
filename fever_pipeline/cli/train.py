"""`fever train`."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from typer import Argument, Option

from fever_pipeline.cli.options import AsJson, Device, InputFlags, PipelineFlags, SelectorChoice
from fever_pipeline.core.errors import FeverError
from fever_pipeline.core.extras import require_extra

if TYPE_CHECKING:
    from fever_pipeline.models.folder import ModelFolder
    from fever_pipeline.training.job import Job
    from fever_pipeline.training.recipes import VerifierRecipe
    from fever_pipeline.training.schedule import Schedule

Out = Annotated[
    Path, Option(metavar="DIR", help="The model folder. The same command resumes in it.")
]
Encoder = Annotated[str | None, Option(help="A hub name or a folder.")]
AdapterRank = Annotated[
    int | None, Option(min=0, help="Of the low-rank adapters; 0 trains whole weights.")
]
Settings = TypeVar("Settings")


def _given(settings: Settings, **flags: Any) -> Settings:
    """A recipe's settings, changed by the flags that were given."""
    return replace(settings, **{name: value for name, value in flags.items() if value is not None})  # type: ignore[type-var]


@dataclass(frozen=True)
class DataFlags:
    claims: Annotated[
        list[Path],
        Argument(metavar="CLAIMS...", help="Labelled claims: FEVER's, or with given evidence."),
    ]
    dev: Annotated[
        list[Path],
        Option(
            metavar="FILE",
            help="Labelled claims for early stopping and calibration. May be repeated.",
        ),
    ]
    index: Annotated[Path | None, Option(metavar="DIR", help="The corpus that they are about.")] = (
        None
    )
    limit: Annotated[
        int | None, Option(min=1, help="Draw this many claims, balanced by label.")
    ] = None
    mix: Annotated[
        str | None, Option(metavar="SET=COUNT,...", help="Draw this many claims from each set.")
    ] = None
    dev_limit: Annotated[
        int | None, Option(min=1, help="Use the first this many of each dev file.")
    ] = None
    device: Device = "auto"
    precision: Annotated[
        str, Option(help="auto (mixed where the processor has it), no, bf16 or fp16.")
    ] = "auto"

    def job(self, input_flags: InputFlags, seed: int) -> "Job":
        require_extra("train", "accelerate", "peft")
        from fever_pipeline.training.datasets import read_labelled, set_name
        from fever_pipeline.training.job import Job
        from fever_pipeline.training.mixing import drawn
        from fever_pipeline.training.sampling import parse_mix

        options, mix = input_flags.read_options(), parse_mix(self.mix) if self.mix else {}
        train = [row for path in self.claims for row in read_labelled(path, options)]
        train = drawn(train, mix, self.limit, seed)
        dev = []
        for path in self.dev:
            rows = [row for row in read_labelled(path, options) if not mix or set_name(row) in mix]
            dev += rows[: self.dev_limit]
        return Job(train, dev, self.index, self.device, self.precision)


@dataclass(frozen=True)
class ScheduleFlags:
    learning_rate: Annotated[float | None, Option(min=0)] = None
    batch_size: Annotated[
        int | None, Option(min=1, help="Examples in each update, over all processes.")
    ] = None
    accumulation: Annotated[int | None, Option(min=1, help="Parts to split a batch into.")] = None
    epochs: Annotated[int | None, Option(min=1)] = None
    max_steps: Annotated[int | None, Option(min=1, help="The most updates to make.")] = None
    patience: Annotated[
        int | None, Option(min=1, help="Dev checks without gain before stopping.")
    ] = None
    seed: int | None = None

    def over(self, schedule: "Schedule") -> "Schedule":
        return _given(schedule, **vars(self))


@dataclass(frozen=True)
class VerifierFlags:
    recipe: Annotated[
        str, Option(help="default, fast, accurate, pairwise or paper. Other flags change it.")
    ] = "default"
    init: Annotated[
        str | None,
        Option(metavar="MODEL", help="Go on from this verifier: a folder, or a preset's name."),
    ] = None
    selector: SelectorChoice = "bert"
    encoder: Encoder = None
    fine_tune: Annotated[
        bool | None, Option("--fine-tune/--frozen", help="Train the encoder too.")
    ] = None
    adapter_rank: AdapterRank = None
    top_layers: Annotated[int | None, Option(min=1, help="Fine-tune only these.")] = None
    graphs: Annotated[
        str | None, Option(help="both, claim-evidence, evidence-evidence, homogeneous or none.")
    ] = None
    aggregator: Annotated[str | None, Option(help="capsules, max, mean or attention.")] = None
    layers: Annotated[int | None, Option(min=1, help="L, of graph attention.")] = None
    heads: Annotated[int | None, Option(min=1, help="M, of graph attention.")] = None
    width: Annotated[int | None, Option(min=1, help="d, of a node.")] = None
    routing_rounds: Annotated[int | None, Option(min=1)] = None
    members: Annotated[int | None, Option(min=1, help="Heads to train and average.")] = None
    counterexamples: Annotated[
        float | None,
        Option(
            min=0,
            max=1,
            help="Share of claims added again with unrelated, and with weakened, evidence.",
        ),
    ] = None
    recast: Annotated[
        float | None,
        Option(min=0, max=1, help="Share of plain claims to put into the settings of answers."),
    ] = None
    keep: Annotated[
        float | None,
        Option(
            min=0, max=1, help="Share of the weights' change to keep, so that less is forgotten."
        ),
    ] = None

    def chosen(self, schedule: ScheduleFlags) -> tuple["VerifierRecipe", "ModelFolder | None"]:
        from fever_pipeline.models.folder import ModelFolder
        from fever_pipeline.pipeline.presets import verifier_name
        from fever_pipeline.training.recipes import VERIFIER_RECIPES, recipe_like, schedule_for

        if self.recipe not in VERIFIER_RECIPES:
            raise FeverError(
                f"There is no recipe {self.recipe!r}. Choose from {', '.join(VERIFIER_RECIPES)}."
            )
        init = ModelFolder.open(verifier_name(self.init), "verifier") if self.init else None
        recipe = VERIFIER_RECIPES[self.recipe]
        if init and self.recipe != "paper":
            recipe = recipe_like(init)
        shape = ("graphs", "aggregator", "layers", "heads", "width", "routing_rounds", "members")
        tuning = ("encoder", "fine_tune", "adapter_rank", "top_layers", "counterexamples", "recast")
        changed = _given(
            recipe,
            architecture=_given(
                recipe.architecture, **{name: getattr(self, name) for name in shape}
            ),
            **{name: getattr(self, name) for name in (*tuning, "keep")},
        )
        return replace(changed, schedule=schedule.over(schedule_for(recipe, changed))), init


def selector(
    *,
    data: DataFlags,
    out: Out,
    encoder: Encoder = None,
    adapter_rank: AdapterRank = None,
    teacher: Annotated[
        str | None, Option(metavar="MODEL", help="Also learn this selector's scores.")
    ] = None,
    schedule: ScheduleFlags,
    input_flags: InputFlags,
) -> None:
    """Train the sentence ranker with the pairwise hinge loss."""
    from fever_pipeline.training.recipes import SelectorRecipe, schedule_for

    recipe = _given(SelectorRecipe(), encoder=encoder, adapter_rank=adapter_rank)
    recipe = replace(recipe, schedule=schedule.over(schedule_for(SelectorRecipe(), recipe)))
    job = data.job(input_flags, recipe.schedule.seed)
    accuracy = job.train_selector(recipe, out, teacher)
    job.accelerator.print(
        f"Gold ranked first for {accuracy:.2%} of dev claims. Use it with --selector {out}"
    )


def verifier(
    *,
    data: DataFlags,
    out: Out,
    model: VerifierFlags,
    teacher: Annotated[
        str | None, Option(metavar="MODEL", help="Also learn this verifier's probabilities.")
    ] = None,
    schedule: ScheduleFlags,
    input_flags: InputFlags,
) -> None:
    """Train HGRGA on given evidence, or on what the pipeline retrieves."""
    recipe, init = model.chosen(schedule)
    job = data.job(input_flags, recipe.schedule.seed)
    accuracy = job.train_verifier(
        job.start(recipe, model.selector, init), model.selector, out, teacher
    )
    job.accelerator.print(f"Dev label accuracy {accuracy:.2%}. Use it with --verifier {out}")


def calibration(
    rows: Annotated[
        list[Path],
        Argument(metavar="FILE...", help="Labelled claims and answers that it was not trained on."),
    ],
    *,
    mix: Annotated[
        str | None, Option(metavar="SET=COUNT,...", help="Draw this many rows from each set.")
    ] = None,
    wrong_weight: Annotated[
        float, Option(min=0.01, help="Count each wrong row so many times. Higher flags more.")
    ] = 1.0,
    flags: PipelineFlags,
    input_flags: InputFlags,
) -> None:
    """Fit the probabilities of --verifier and the risk of answers, and store them in its folder."""
    from fever_pipeline.models.folder import CALIBRATION
    from fever_pipeline.training.calibration_run import fitted, observed, sampled, with_second_look
    from fever_pipeline.training.datasets import read_claims_and_answers
    from fever_pipeline.training.sampling import parse_mix

    if not Path(flags.verifier).is_dir():
        raise FeverError(
            "A calibration is stored with its model. Give --verifier a model's folder."
        )
    read = [
        row for path in rows for row in read_claims_and_answers(path, input_flags.read_options())
    ]
    folder, found = observed(sampled(read, parse_mix(mix) if mix else {}), flags.choices())
    fit = fitted(found, wrong_weight)
    fit.write(folder / CALIBRATION)
    if flags.second_look:
        with_second_look(fit, found, flags.choices(), wrong_weight).write(folder / CALIBRATION)
    print(f"Wrote {folder / CALIBRATION}")


def ablation(
    *,
    data: DataFlags,
    report: Annotated[Path, Option(metavar="FILE", help="Labelled claims to report on.")],
    seeds: Annotated[int, Option(min=1, help="Runs of each variant.")] = 3,
    variant: Annotated[
        list[str] | None, Option(help="Only this row, beside HGRGA's. May be repeated.")
    ] = None,
    also_encoder: Annotated[
        list[str] | None, Option(help="Add a row for this encoder. May be repeated.")
    ] = None,
    as_json: AsJson = False,
    model: VerifierFlags,
    schedule: ScheduleFlags,
    input_flags: InputFlags,
) -> None:
    """Train each variant in the paper's ablation, and print the table."""
    import json

    require_extra("train", "accelerate", "peft")
    from fever_pipeline.training import ablation as study
    from fever_pipeline.training.datasets import read_labelled

    recipe, init = model.chosen(schedule)
    variants = study.chosen_variants(variant or [], also_encoder or [])
    reported = read_labelled(report, input_flags.read_options())
    job = data.job(input_flags, recipe.schedule.seed)
    rows = study.run(
        job,
        reported,
        job.start(recipe, model.selector, init),
        model.selector,
        seeds,
        variants,
    )
    job.accelerator.print(json.dumps(rows, indent=2) if as_json else study.table(rows))

"""The verifier's settings, as they stand in a model folder's config."""

from dataclasses import dataclass

from fever_pipeline.core.errors import FeverError
from fever_pipeline.models.folder import CONFIG, ModelFolder

GRAPHS = {
    "both": ("claim_evidence", "evidence_evidence"),
    "claim-evidence": ("claim_evidence",),
    "evidence-evidence": ("evidence_evidence",),
    "homogeneous": ("homogeneous",),
    "none": (),
}
LEAKY_SLOPE = 0.2
AGGREGATORS = ("capsules", "max", "mean", "attention")


@dataclass(frozen=True)
class Architecture:
    """The layers above the encoder. `width` is d; None keeps the encoder's, as the paper does.
    `members` heads are trained side by side and averaged."""

    width: int | None = 128
    layers: int = 2
    heads: int = 4
    graphs: str = "both"
    aggregator: str = "capsules"
    capsule_width: int = 10
    routing_rounds: int = 3
    dropout: float = 0.3
    members: int = 1

    def __post_init__(self) -> None:
        for value, known in [(self.graphs, GRAPHS), (self.aggregator, AGGREGATORS)]:
            if value not in known:
                raise FeverError(f"There is no setting {value!r}. Choose from {', '.join(known)}.")


@dataclass(frozen=True)
class InputSettings:
    """How a claim and its evidence become the encoder's input. A config keeps it as `reading`.

    `joint`: one sequence holds the claim and at most this many `sentences`. With `settings`, the
    model was trained to read a claim's setting and to mark words.
    Otherwise each node is encoded apart. With `pairs`, a sentence's node is the [CLS] of
    (sentence, claim), the claim's node that of all the sentences with the claim, and each node
    carries the ranker's relevance. Without `pairs`, the claim and each sentence are encoded alone,
    as in the paper. Sentences that the ranker puts more than `margin` below the best are left out.
    """

    pairs: bool = True
    sentences: int = 5
    margin: float | None = 1.25
    joint: bool = False
    settings: bool = False


JOINT_INPUT = InputSettings(pairs=False, sentences=48, margin=None, joint=True, settings=True)


def stored_settings(model: ModelFolder) -> tuple[InputSettings, Architecture]:
    try:
        return InputSettings(**model.config["reading"]), Architecture(
            **model.config["architecture"]
        )
    except (KeyError, TypeError) as error:
        raise FeverError(f"{model.path / CONFIG} is damaged ({error}). Restore it.") from error

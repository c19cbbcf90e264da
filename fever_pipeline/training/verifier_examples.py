"""Cases as the graphs and targets that a verifier is trained on."""

import math
import random
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from fever_pipeline.core.batching import batched
from fever_pipeline.core.progress import progress
from fever_pipeline.core.records import LABELS, Label
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.training.datasets import Case
from fever_pipeline.verification.graph import Graph, GraphInput
from fever_pipeline.verification.heads import Targets

_BATCH = 64


class Example(NamedTuple):
    """`deciding` follows the graph's sentences. `teacher` has a logit for each label."""

    graph: Graph
    labels: tuple[Label, ...]
    deciding: tuple[bool | None, ...]
    teacher: tuple[float, ...] | None = None


def examples(cases: Sequence[Case], source: GraphInput, shown: bool) -> list[Example]:
    """An example for each case, in order. One without evidence has an empty graph."""
    result = []
    with progress("graphs", "claim", len(cases), shown) as bar:
        for batch in batched(cases, _BATCH):
            evidence = [[replace(s, text=tidy(s.text)) for s in case.evidence] for case in batch]
            graphs = source.graphs([case.claim.text for case in batch], evidence)
            for case, graph in zip(batch, graphs, strict=True):
                deciding = tuple(case.deciding[i] for i in graph.positions)
                result.append(Example(graph, case.labels, deciding))
            bar.update(len(batch))
    return result


def with_titles_shuffled(example: Example, seed: int) -> Example:
    """Titles are read in alphabetical order, which must be no cue either."""
    sentences = example.graph.sentences
    titles = list(dict.fromkeys(sentence.title for sentence in sentences))
    random.Random(f"{seed} {example.graph.claim}").shuffle(titles)
    # Untitled sentences stay first, or they would seem to fall under the title before them.
    order = sorted(
        range(len(sentences)),
        key=lambda i: (bool(sentences[i].title), titles.index(sentences[i].title)),
    )
    deciding = tuple(example.deciding[i] for i in order)
    return example._replace(graph=example.graph.only(order), deciding=deciding)


def targets(batch: Sequence[Example], device: torch.device) -> Targets:
    allowed = [[label in each.labels for label in LABELS] for each in batch]
    deciding = [
        torch.tensor([math.nan if decides is None else float(decides) for decides in each.deciding])
        for each in batch
    ]
    return Targets(
        torch.tensor(allowed, device=device),
        pad_sequence(deciding, True, math.nan).to(device),
        torch.tensor([each.teacher for each in batch], device=device) if batch[0].teacher else None,
    )

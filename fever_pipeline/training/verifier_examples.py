"""Cases as the graphs and targets that a verifier is trained on."""

import math
import random
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import torch
from torch.nn.utils.rnn import pad_sequence

from fever_pipeline.core.batching import batched
from fever_pipeline.core.progress import progress
from fever_pipeline.core.records import LABELS, Claim, Label, Span
from fever_pipeline.text.normal_forms import tidy
from fever_pipeline.training.datasets import Case
from fever_pipeline.verification.hgrga.graph import Graph, GraphInput
from fever_pipeline.verification.hgrga.heads import Targets
from fever_pipeline.verification.hgrga.joint_input import JointInput, Token
from fever_pipeline.verification.reading import GLANCE_TOKENS, fitting

_BATCH = 64
# In use a model gets a glance or all that fits, so it trains on those and on sizes between.
_LOOK_TOKENS = (GLANCE_TOKENS, GLANCE_TOKENS, 200, 240, 300, None)


class Example(NamedTuple):
    """`deciding` follows the graph's sentences. `wrong` are words of the graph's claim, and
    `source_says` words of its evidence, where known. `teacher` has a logit for each label."""

    claim: Claim
    graph: Graph
    labels: tuple[Label, ...]
    deciding: tuple[bool | None, ...]
    wrong: tuple[Span, ...] = ()
    source_says: str = ""
    teacher: tuple[float, ...] | None = None


def examples(
    cases: Sequence[Case], source: GraphInput, shown: bool, seed: int | None = None
) -> list[Example]:
    """An example for each case, in order. One without evidence has an empty graph. With a `seed`,
    how much is read of long evidence varies."""
    result = []
    with progress("graphs", "claim", len(cases), shown) as bar:
        for batch in batched((_as_read(case, source, seed) for case in cases), _BATCH):
            graphs = source.graphs([c.claim for c in batch], [c.evidence for c in batch])
            for case, graph in zip(batch, graphs, strict=True):
                deciding = tuple(case.deciding[i] for i in graph.positions)
                marks = (case.wrong, case.source_says) if graph.setting else ((), "")
                result.append(Example(case.claim, graph, case.labels, deciding, *marks))
            bar.update(len(batch))
    return result


def _as_read(case: Case, source: GraphInput, seed: int | None) -> Case:
    case = replace(case, evidence=tuple(replace(s, text=tidy(s.text)) for s in case.evidence))
    if not isinstance(source, JointInput):
        return case
    # Without sentences that are known to decide it, a claim would no longer have its label.
    is_free = seed is not None and case.is_from_context
    tokens = random.Random(f"{seed} {case.claim.text}").choice(_LOOK_TOKENS) if is_free else None
    kept = fitting(case.claim, case.evidence, source, tokens)
    is_lost = any(decides and i not in kept for i, decides in enumerate(case.deciding))
    return case.only(fitting(case.claim, case.evidence, source) if is_lost else kept)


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


def marked_tokens(example: Example, tokens: Sequence[Token]) -> torch.Tensor:
    """For each token, whether it is a wrong word, and whether it is what the source says instead.
    Marks are learnt from wrong claims alone, since only those are ever marked."""
    said = [
        (number, Span(*match.span()))
        for number, sentence in enumerate(example.graph.sentences, 1)
        if example.source_says and example.deciding[number - 1] is not False
        for match in re.finditer(rf"(?<!\w){re.escape(example.source_says)}(?!\w)", sentence.text)
    ]
    wrong = [(0, span) for span in example.wrong]

    def target(token: Token, marks: list[tuple[int, Span]], is_candidate: bool) -> float:
        if not (marks and is_candidate):
            return math.nan
        return any(
            n == token.node and s.start < token.end and token.start < s.end for n, s in marks
        )

    rows = [[target(t, wrong, t.node == 0), target(t, said, bool(t.node))] for t in tokens]
    return torch.tensor(rows, dtype=torch.float32)

"""What the joint verifier reads, and what it says of each sentence."""

import json
import re

import pytest
import torch
from tokenizers import Tokenizer

from fever_pipeline import Claim, Label, Pipeline, Sentence, Setting
from fever_pipeline.corpus.pages import FEVER_DUMP_DATE, wikipedia_url
from fever_pipeline.models.spec import DEBERTA, EncoderSpec
from fever_pipeline.verification.hgrga.array_head import ArrayHead
from fever_pipeline.verification.hgrga.heads import Targets, new_head
from fever_pipeline.verification.hgrga.joint_input import EVIDENCE_TOKENS, JointInput
from fever_pipeline.verification.hgrga.settings import JOINT_INPUT, Architecture
from tests.support import fever

CLAIM = "The Team plan has 200 GB of storage."
ROWS = [
    f"Plan: {plan}; Storage: {size}" for plan, size in [("Starter", "10 GB"), ("Team", "200 GB")]
]


def read(claim, sentences, setting=None):
    setting = setting or Setting()
    spec = EncoderSpec.pinned(DEBERTA, evidence_tokens=EVIDENCE_TOKENS)
    source = JointInput(JOINT_INPUT, spec, with_tokens=False)
    (graph,) = source.graphs([Claim(1, claim, setting)], [sentences])
    (tokens,) = source.inputs(graph)
    decode = Tokenizer.from_file(str(spec.folder() / "tokenizer.json")).decode
    pairs = list(zip(tokens.ids, tokens.nodes, strict=True))
    return tokens, [
        decode([t for t, n in pairs if n == node]) for node in range(max(tokens.nodes) + 1)
    ]


def test_sentences_are_read_by_title_and_line_with_each_title_once():
    given = [("B", 0, "Row: one"), ("A", 5, "Later."), ("A", 2, "Earlier."), ("A", 9, "Later.")]
    tokens, nodes = read("A claim.", [Sentence(t, n, text, title=t) for t, n, text in given])
    assert nodes == [">> A claim.", "A: Earlier.", "Later.", "B: Row: one."]
    assert (tokens.ids[0], tokens.ids.count(2), tokens.ids[-1]) == (1, 2, 2)


def test_a_long_claim_is_whole_and_the_evidence_gives_way():
    tokens, nodes = read("yes " * 440, [Sentence("", n, f"{n} " + "no " * 300) for n in range(5)])
    assert nodes[0].split() == [">>", *["yes"] * 440]
    assert len(tokens.ids) <= 512


def test_of_too_many_sentences_the_relevant_ones_are_read(pipeline):
    filler = [f"Office {n} waters its plants on day {n}." for n in range(40)]
    (verdict,) = pipeline.verify(CLAIM, [[*filler, ROWS[1]]])
    assert verdict.label is Label.SUPPORTS
    assert max(verdict.deciding) == verdict.deciding[40]


def test_a_setting_is_read_before_its_claim():
    setting = Setting(question="Is it far?", headings=("Spain",))
    _, nodes = read("Yes.", [Sentence("", 0, "It is far.")], setting)
    assert re.fullmatch(r".*Is it far\?.*Spain.* >> Yes\.", nodes[0])


def test_only_in_fevers_corpus_are_sentences_far_from_the_best_set_aside(pipeline):
    def read_of(page, **place):
        texts = [ROWS[1], "Otters hold hands while they sleep."]
        given = [Sentence(page, n, text, title=page, **place) for n, text in enumerate(texts)]
        (verdict,) = pipeline.verify(CLAIM, [given])
        return [share > 0 for share in verdict.deciding]

    url = wikipedia_url("Plans")
    assert read_of("Plans", source=url, place=FEVER_DUMP_DATE) == [True, False]
    assert read_of("Plans", source=url) == read_of("") == [True, True]


def test_each_sentence_gets_deciding(pipeline):
    def verified(sentences):
        return json.loads(
            fever("verify", "-", input=json.dumps({"claim": CLAIM, "sentences": sentences})).stdout
        )

    shares = [each["deciding"] for each in verified([{"text": row} for row in ROWS])["sentences"]]
    assert 0 <= shares[0] < shares[1] <= 1
    plain = verified(ROWS)
    assert (plain["sentences"], plain["predicted_deciding"]) == (ROWS, shares)
    best = max(pipeline.check("Mars has two moons.").evidence, key=lambda s: s.deciding)
    assert "Phobos" in best.text


@pytest.mark.parametrize("preset", ["default", "fast"])
def test_int8_and_torch_agree(preset):
    claims, labels = [CLAIM, CLAIM.replace("200", "10"), "Otters swim."], list(Label)
    for runtime in ("int8", "torch"):
        verdicts = Pipeline(preset=preset, runtime=runtime).verify(claims, [ROWS] * 3)
        assert [verdict.label for verdict in verdicts] == labels


def test_a_student_follows_its_teacher_more_than_the_label():
    torch.manual_seed(0)
    head = new_head(8, JOINT_INPUT, Architecture(width=8, dropout=0))
    nodes, mask = torch.randn(1, 3, 8), torch.ones(1, 2, dtype=torch.bool)
    targets = Targets(
        torch.tensor([[True, False, False]]),
        torch.tensor([[1, torch.nan]]),
        torch.tensor([[-9.0, 9, -9]]),
    )
    optimizer = torch.optim.Adam(head.parameters(), 0.03)
    for _ in range(100):
        optimizer.zero_grad()
        head.loss(nodes, mask, targets).backward()
        optimizer.step()
    assert head(nodes, mask).scores.argmax() == 1
    assert head.deciding(nodes)[0, 0] > 1


@pytest.mark.parametrize("layers", [1, 3])
def test_the_numpy_head_equals_the_one_that_trains(layers):
    torch.manual_seed(0)
    architecture = Architecture(width=8, layers=layers, heads=2)
    head = new_head(6, JOINT_INPUT, architecture).double().eval().requires_grad_(False)
    for weight in head.state_dict().values():
        weight.add_(0.3 * torch.randn_like(weight))
    weights = {name: value.numpy() for name, value in head.state_dict().items()}
    graphs = [torch.randn(1, n + 1, 6, dtype=torch.float64) for n in (1, 5, 1, 2, 5)]
    verdicts = ArrayHead(weights, architecture).verdicts([nodes[0].numpy() for nodes in graphs])
    for nodes, verdict in zip(graphs, verdicts, strict=True):
        scores = head(nodes, torch.ones(1, nodes.shape[1] - 1, dtype=torch.bool)).scores
        shares, deciding = list(verdict.probabilities.values()), head.deciding(nodes)[0].sigmoid()
        assert shares == pytest.approx(head.probabilities(scores)[0].tolist(), abs=1e-6)
        assert verdict.deciding == pytest.approx(deciding.tolist(), abs=1e-4)

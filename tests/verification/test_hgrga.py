"""The batched layers against the paper's equations, written out loop by loop."""

import itertools

import pytest
import torch

from fever_pipeline.verification.hgrga.capsules import label_loss, margin_loss
from fever_pipeline.verification.hgrga.heads import build_hgrga
from fever_pipeline.verification.hgrga.model import pad_nodes
from fever_pipeline.verification.hgrga.settings import AGGREGATORS, GRAPHS, Architecture

WIDTH = 8


def model(**settings):
    torch.manual_seed(0)
    return build_hgrga(WIDTH, 0, Architecture(width=None, **settings)).double().eval()


def neighbours(kind, i, count):
    if kind == "claim_evidence":
        return list(range(count)) if i == 0 else [0, i]
    if kind == "evidence_evidence":
        return [0] if i == 0 else list(range(1, count))
    return list(range(count))


def slow_graph(graph, kind, h):
    for depth, layer in enumerate(graph.layers, 1):
        following = []
        for i in range(len(h)):
            heads = []
            for w, a in zip(layer.projection, layer.attention, strict=True):
                e = {j: a @ torch.cat([w @ h[i], w @ h[j]]) for j in neighbours(kind, i, len(h))}
                e = {j: (x if x > 0 else 0.2 * x).exp() for j, x in e.items()}
                heads.append(sum(e[j] / sum(e.values()) * (w @ h[j]) for j in e))
            is_last = depth == len(graph.layers)
            following.append(
                (sum(heads) / len(heads)).relu()
                if is_last
                else torch.cat([x.relu() for x in heads])
            )
        h = following
    return h


def slow_lengths(net, x, rounds):
    graphs = [slow_graph(graph, kind, list(x)) for kind, graph in net.graphs.items()]
    h = [torch.cat(parts) for parts in zip(*graphs, strict=True)]
    p = [
        torch.tanh(net.fusion.weight @ torch.cat([h[0], each]) + net.fusion.bias) for each in h[1:]
    ]
    w, bias = net.aggregator.vote.weight.chunk(3), net.aggregator.vote.bias.chunk(3)
    u = [[torch.tanh(w[k] @ each + bias[k]) for each in p] for k in range(3)]
    b = torch.zeros(3, len(p), dtype=torch.float64)
    for _ in range(rounds):
        c = b.exp() / b.exp().sum(0)
        s = [sum(c[k, i] * u[k][i] for i in range(len(p))) for k in range(3)]
        v = [each * each.norm() / (1 + each.norm() ** 2) for each in s]
        for k, i in itertools.product(range(3), range(len(p))):
            b[k, i] += u[k][i] @ v[k]
    return torch.stack([each.norm() for each in v])


@pytest.mark.parametrize("graphs", [name for name, kinds in GRAPHS.items() if kinds])
@pytest.mark.parametrize(("layers", "heads", "rounds"), [(2, 4, 3), (1, 1, 1), (3, 2, 2)])
@torch.no_grad()
def test_batch_matches_the_equations(graphs, layers, heads, rounds):
    net = model(graphs=graphs, layers=layers, heads=heads, routing_rounds=rounds)
    claims = [torch.randn(1 + n, WIDTH, dtype=torch.float64) for n in (5, 1, 3)]
    expected = torch.stack([slow_lengths(net, nodes, rounds) for nodes in claims])
    torch.testing.assert_close(net(*pad_nodes(claims)).scores, expected)


@pytest.mark.parametrize("graphs", GRAPHS)
@pytest.mark.parametrize("aggregator", AGGREGATORS)
def test_order_and_padding_change_nothing(graphs, aggregator):
    net = model(graphs=graphs, aggregator=aggregator)
    nodes = torch.randn(1, 4, WIDTH, dtype=torch.float64)
    expected = net(nodes, torch.ones(1, 3, dtype=torch.bool)).scores
    junk = 100 * torch.randn(1, 2, WIDTH, dtype=torch.float64)
    mixed = torch.cat([nodes, junk], 1)[:, [0, 3, 4, 1, 5, 2]]
    mask = torch.tensor([[True, False, True, False, True]])
    torch.testing.assert_close(net(mixed, mask).scores, expected)


def test_margin_loss():
    lengths = torch.tensor([[0.5, 0.6, 0.1]])
    one, several = torch.tensor([[True, False, False]]), torch.tensor([[False, True, True]])
    assert margin_loss(lengths, one).item() == pytest.approx(0.3**2 + 0.5 * 0.4**2)
    assert margin_loss(lengths, several).item() == pytest.approx(0.2**2 + 0.5 * 0.3**2)


def test_any_allowed_label_is_right():
    logits = torch.tensor([[0.2, 0.3, 0.5]]).log()
    loss = label_loss(logits, torch.tensor([[False, True, True]]))
    assert (-loss).exp().item() == pytest.approx(0.8)


def test_the_papers_shapes():
    net = build_hgrga(768, 0, Architecture(width=None))
    first, last = net.graphs["claim_evidence"].layers
    assert first.projection.shape == (4, 192, 768)
    assert last.projection.shape == (4, 768, 768)
    assert net.fusion.weight.shape == (768, 4 * 768)
    assert net.aggregator.vote.weight.shape == (3 * 10, 768)

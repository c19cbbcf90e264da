"""Multi-head graph attention, equations 2 to 7.

Shapes: B claims; V nodes, the claim first and then its sentences; M heads; d wide.
"""

import torch
from torch import Tensor, nn

from fever_pipeline.verification.hgrga.settings import LEAKY_SLOPE


class GraphAttentionLayer(nn.Module):
    """A hidden layer joins M heads that are d/M wide (4, 5); the last averages M of d (6)."""

    def __init__(self, width: int, heads: int, is_last: bool) -> None:
        super().__init__()
        head_width = width if is_last else width // heads
        self.is_last = is_last
        self.projection = nn.Parameter(torch.randn(heads, head_width, width) * (2 / width) ** 0.5)
        self.attention = nn.Parameter(torch.randn(heads, 2 * head_width) * head_width**-0.5)

    def forward(self, nodes: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """(B, V, d) and boolean (B, V, V) give new nodes (B, V, d) and alpha (B, M, V, V)."""
        projected = torch.einsum("med,bvd->bmve", self.projection, nodes)
        # a . [W h_i ; W h_j] is the sum of a term in i and a term in j.
        own, other = (
            torch.einsum("me,bmve->bmv", half, projected) for half in self.attention.chunk(2, -1)
        )
        logits = nn.functional.leaky_relu(own[..., :, None] + other[..., None, :], LEAKY_SLOPE)
        alpha = logits.masked_fill(~edges[:, None], -torch.inf).softmax(-1)  # (2)
        gathered = alpha @ projected
        if self.is_last:
            return gathered.mean(1).relu(), alpha
        return gathered.relu().transpose(1, 2).flatten(2), alpha


class GraphAttention(nn.Module):
    def __init__(self, width: int, heads: int, layers: int) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            GraphAttentionLayer(width, heads, is_last=i == layers - 1) for i in range(layers)
        )

    def forward(self, nodes: Tensor, edges: Tensor) -> tuple[Tensor, Tensor]:
        """Returns the new nodes, and the last layer's attention averaged over heads (B, V, V)."""
        for layer in self.layers:
            nodes, alpha = layer(nodes, edges)
        return nodes, alpha.mean(1)


def graph_edges(kind: str, mask: Tensor) -> Tensor:
    """Who attends to whom (B, V, V), given which sentences are present (B, V - 1).

    Every node is its own neighbour, and a missing sentence is nobody else's.
    """
    present = nn.functional.pad(mask, (1, 0), value=True)
    is_claim = torch.arange(present.shape[1], device=mask.device) == 0
    touches_claim = is_claim[:, None] | is_claim[None, :]
    joined = {
        "claim_evidence": touches_claim,  # (3)
        "evidence_evidence": ~touches_claim,  # (7)
        "homogeneous": torch.ones_like(touches_claim),
    }[kind]
    itself = torch.eye(len(is_claim), dtype=torch.bool, device=mask.device)
    return (joined & present[:, :, None] & present[:, None, :]) | itself

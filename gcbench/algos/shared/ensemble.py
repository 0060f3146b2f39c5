"""Independent multilayer perceptrons of one shape, evaluated together."""

import math
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from gcbench.nets.mlp import NetworkConfig


class Ensemble(nn.Module):
    """Glorot-initialised. With `from_zero`, every output is zero until it has been trained."""

    def __init__(
        self,
        members: int,
        inputs: int,
        outputs: int,
        config: NetworkConfig,
        depth: int | None = None,
        from_zero: bool = False,
    ) -> None:
        super().__init__()
        sizes = [inputs, *[config.width] * (config.depth if depth is None else depth), outputs]
        weights = [
            (2 * torch.rand(members, *pair) - 1) * math.sqrt(6 / sum(pair)) for pair in pairwise(sizes)
        ]
        if from_zero:
            weights[-1].zero_()
        self.weights = nn.ParameterList(weights)
        self.biases = nn.ParameterList(torch.zeros(members, 1, size) for size in sizes[1:])
        self.members, self.activation = members, getattr(functional, config.activation)

    def forward(self, *inputs: Tensor) -> Tensor:
        """[members, batch, outputs], of inputs side by side: each [batch, _] or [members, batch, _]."""
        x = torch.cat([each.expand(self.members, -1, -1) for each in inputs], dim=2)
        for i, (weight, bias) in enumerate(zip(self.weights, self.biases, strict=True)):
            x = torch.baddbmm(bias, self.activation(x) if i else x, weight)
        return x

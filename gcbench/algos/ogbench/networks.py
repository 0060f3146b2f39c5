"""The baselines' networks. Only critics have layer normalisation."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import torch
from torch import Tensor, nn
from torch.nn import functional

from gcbench.nets.mlp import NetworkConfig

NORM_EPSILON = 1e-6
ACTOR_GAIN = 0.1  # of its last layer, so that the first actions are near zero
ACTIVATIONS: dict[str, Callable[[], nn.Module]] = {
    "gelu": partial(nn.GELU, "tanh"),
    "relu": nn.ReLU,
    "silu": nn.SiLU,
}


class Network(nn.Module):
    """A perceptron of its inputs side by side."""

    def __init__(self, inputs: int, outputs: int, config: NetworkConfig, is_actor: bool = False) -> None:
        super().__init__()
        sizes, self.layers = [inputs, *[config.width] * config.depth], nn.Sequential()
        for before, after in pairwise(sizes):
            self.layers.extend([_linear(before, after), ACTIVATIONS[config.activation]()])
            if not is_actor:
                self.layers.append(nn.LayerNorm(after, NORM_EPSILON))
        self.layers.append(_linear(sizes[-1], outputs, ACTOR_GAIN if is_actor else 1))

    def forward(self, *inputs: Tensor) -> Tensor:
        output: Tensor = self.layers(torch.cat(inputs, dim=1))
        return output


class Twins(nn.Module):
    """Two critics, giving [2, batch, outputs]."""

    def __init__(self, inputs: int, outputs: int, config: NetworkConfig) -> None:
        super().__init__()
        self.members = nn.ModuleList(Network(inputs, outputs, config) for _ in range(2))

    def forward(self, *inputs: Tensor) -> Tensor:
        return torch.stack([member(*inputs) for member in self.members])


def on_sphere(code: Tensor) -> Tensor:
    """At the length that makes its numbers' mean square 1."""
    scaled: Tensor = functional.normalize(code, dim=1) * code.shape[1] ** 0.5
    return scaled


def _linear(inputs: int, outputs: int, gain: float = 1) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    nn.init.xavier_uniform_(layer.weight, gain)
    nn.init.zeros_(layer.bias)
    return layer

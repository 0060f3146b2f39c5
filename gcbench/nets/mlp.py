"""Multilayer perceptrons, and their slowly following copies."""

from copy import deepcopy
from itertools import pairwise
from typing import Literal

import torch
from pydantic import NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn import functional

from gcbench.api import Config


class NetworkConfig(Config):
    width: PositiveInt = 128
    depth: NonNegativeInt = 3  # hidden layers
    activation: Literal["relu", "silu"] = "silu"
    frequencies: NonNegativeInt = 32  # random Fourier features of goal space; 0 gives the plain inputs
    wavelength: PositiveFloat = 125  # their typical period, in strides


class MLP(nn.Module):
    def __init__(self, inputs: int, outputs: int, config: NetworkConfig, depth: int | None = None) -> None:
        super().__init__()
        sizes = [inputs, *[config.width] * (config.depth if depth is None else depth), outputs]
        self.layers = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(sizes))
        self.activation = getattr(functional, config.activation)

    def forward(self, x: Tensor) -> Tensor:
        for i, layer in enumerate(self.layers):
            x = layer.forward(self.activation(x) if i else x)  # skips the hooks' overhead
        return x


def frozen_copy[Network: nn.Module](network: Network) -> Network:
    return deepcopy(network).requires_grad_(False)


def follow(target: nn.Module, network: nn.Module, rate: float) -> None:
    """Move a target network's weights towards the trained ones."""
    torch._foreach_lerp_(list(target.parameters()), list(network.parameters()), rate)


def without_training(network: nn.Module, *inputs: Tensor) -> Tensor:
    """Apply a network so that gradients reach its inputs and spare its weights."""
    weights = {name: weight.detach() for name, weight in network.named_parameters()}
    output: Tensor = torch.func.functional_call(network, weights, inputs)
    return output

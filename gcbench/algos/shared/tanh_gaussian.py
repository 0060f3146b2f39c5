"""The actor of QRL, Contrastive RL and MSG: the tanh of a Gaussian whose deviation depends on the state."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from gcbench.algos.shared.ensemble import Ensemble
from gcbench.nets.mlp import NetworkConfig

EDGE = 0.999  # actions beyond it count as one, since ±1 has no density and datasets are full of it
LEAST_STD = 1e-4


class TanhGaussian(NamedTuple):
    mean: Tensor  # [batch, action], before the tanh
    std: Tensor

    @property
    def action(self) -> Tensor:
        """The one that is scored."""
        return self.mean.tanh()

    def sample(self, noise: Tensor) -> Tensor:
        """A reparameterised draw, from standard normal noise."""
        return torch.addcmul(self.mean, self.std, noise).tanh()

    def log_prob(self, action: Tensor) -> Tensor:
        """[batch]. Beyond the edge, the density is the mass of that tail over its width."""
        inside = action.clamp(-EDGE, EDGE)
        deviations = (inside.atanh() - self.mean) / self.std
        density = -deviations.square() / 2 - (math.sqrt(2 * math.pi) * self.std * (1 - inside.square())).log()
        tail = torch.special.log_ndtr(-action.sign() * deviations) - math.log(1 - EDGE)
        return torch.where(action.abs() < EDGE, density, tail).sum(dim=1)


class TanhGaussianActor(nn.Module):
    def __init__(self, features: int, actions: int, config: NetworkConfig) -> None:
        super().__init__()
        self.mlp = Ensemble(1, 2 * features, 2 * actions, config, from_zero=True)

    def forward(self, state: Tensor, goal: Tensor) -> TanhGaussian:
        mean, raw_std = self.mlp(state, goal)[0].chunk(2, dim=1)
        return TanhGaussian(mean, softplus(raw_std) + LEAST_STD)

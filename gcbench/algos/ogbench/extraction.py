"""The two ways in which a baseline's actor learns from its critic. An actor is a Gaussian of deviation 1."""

import math

from torch import Tensor

MOST_WEIGHT = 100


def surprise(mean: Tensor, target: Tensor) -> Tensor:
    """[batch]: -log π(target)."""
    return ((mean - target).square() + math.log(2 * math.pi)).sum(dim=1) / 2


def weighted_regression(mean: Tensor, target: Tensor, advantage: Tensor, alpha: float) -> Tensor:
    """AWR: -E[exp(α A) log π(target)]."""
    weight = (alpha * advantage.detach()).clamp(max=math.log(MOST_WEIGHT)).exp()
    return (weight * surprise(mean, target)).mean()


def ascent_with_cloning(q: Tensor, mean: Tensor, action: Tensor, alpha: float) -> Tensor:
    """DDPG+BC: -E[Q(s, μ(s, g), g) / E|Q| + α log π(a)], given the Q of the actor's clipped mean."""
    return -q.mean() / (q.detach().abs().mean() + 1e-6) + alpha * surprise(mean, action).mean()

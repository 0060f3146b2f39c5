"""Model-predictive path integral control (Williams et al., 2017), whatever the model and the cost."""

from abc import abstractmethod

import torch
from pydantic import Field, PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.policies.planner import Noise, Planner, PlannerConfig


class PathIntegralConfig(PlannerConfig):
    samples: int = Field(default=32, ge=2, le=4096)
    decisions: PositiveInt = 3  # in a plan; each is held for some steps
    noise: PositiveFloat = 0.8
    temperature: PositiveFloat = 0.3  # in the unit of the cost


class PathIntegral(Planner):
    """A plan is [episodes, decisions, action]."""

    config: PathIntegralConfig

    @abstractmethod
    def cost(self, state: Tensor, goal: Tensor, actions: Tensor) -> Tensor:
        """The cost of taking each row's [decisions, action] from its state."""

    def plan(self, state: Tensor, goal: Tensor, previous: Tensor | None, noise: Noise) -> Tensor:
        """Try noisy copies of the last plan, and average them by the exponential of their cost."""
        config = self.config
        changes = config.noise * noise(config.samples, config.decisions, self.task.action_size)
        changes[0] = 0
        tried = changes.expand(len(state), -1, -1, -1) if previous is None else previous[:, None] + changes
        tried = tried.clamp(-1, 1)
        starts, goals = (each.repeat_interleave(config.samples, dim=0) for each in (state, goal))
        costs = self.cost(starts, goals, tried.flatten(0, 1)).view(len(state), -1)
        return torch.einsum("es,esda->eda", (-costs / config.temperature).softmax(dim=1), tried)

    def follow(self, plan: Tensor, state: Tensor, age: int) -> Tensor:
        return plan[:, 0]

"""Diffusion guided by a critic: guesses are moved down its distance, and the best sample is acted on."""

from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor

from gcbench.api import Learner, Task
from gcbench.models.diffuser import Diffuser
from gcbench.policies.planner import Noise
from gcbench.policies.prospects import ProspectConfig, steps_left
from gcbench.policies.unguided import Unguided, UnguidedConfig


class GuidedConfig(ProspectConfig, UnguidedConfig):
    samples: PositiveInt = 2
    weight: NonNegativeFloat = 0.3  # of the distance's gradient, in the model's own units
    judged: PositiveInt = 2  # of a plan's first waypoints


class Guided(Unguided):
    config: GuidedConfig
    needs = ("critic", "diffuser")

    def __init__(self, task: Task, config: GuidedConfig, critic: Learner, diffuser: Diffuser) -> None:
        super().__init__(task, config, diffuser)
        self.critic = (critic,)

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return [
            "Guides a small variant of Diffuser; near the goal, straight lines replace its distance.",
        ]

    def plan(self, state: Tensor, goal: Tensor, previous: Tensor | None, noise: Noise) -> Tensor:
        config, episodes = self.config, len(state)
        state, goal = (each.repeat_interleave(config.samples, dim=0) for each in (state, goal))

        def guide(trajectory: Tensor) -> Tensor:
            with torch.enable_grad():
                moving = trajectory.detach().requires_grad_()
                (gradient,) = torch.autograd.grad(self.cost(moving, state, goal).sum(), moving)
            return trajectory - config.weight * gradient

        noises = noise(config.rounds, config.samples, *self.diffuser.shape).repeat(1, episodes, 1, 1)
        sampled = self.diffuser.sample(state, goal, noises, guide)
        best = self.cost(sampled, state, goal).view(episodes, -1).argmin(dim=1)
        return self.diffuser.decode(sampled, state)[config.samples * torch.arange(episodes) + best]

    def cost(self, trajectory: Tensor, state: Tensor, goal: Tensor) -> Tensor:
        """The sum of the steps left at the first waypoints."""
        states = self.diffuser.decode(trajectory, state)[:, : self.config.judged, : self.task.state_size]
        times = self.diffuser.times[: self.config.judged]
        gaps = times.diff(prepend=times.new_zeros(1))[:, None]
        moves = self.task.achieved(states.diff(dim=1, prepend=state[:, None])) / gaps
        goals = goal.repeat_interleave(len(times), dim=0)
        left = steps_left(self.critic[0], states.flatten(0, 1), moves.flatten(0, 1), goals, self.config)
        return left.view(len(state), -1).sum(dim=1)

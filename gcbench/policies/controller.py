"""Follow the diffusion model's waypoints with a hand-written controller, as Diffuser does in mazes."""

from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.policies.planner import Noise
from gcbench.policies.unguided import Unguided, UnguidedConfig


class ControllerConfig(UnguidedConfig):
    replan: PositiveInt = 16
    lead: PositiveInt = 16  # steps ahead of the plan's present, at which it aims
    gain: PositiveFloat = 10
    damping: NonNegativeFloat = 1
    arrival: NonNegativeFloat = 20  # strides from the goal, within which a plan has arrived


class Controller(Unguided):
    """It takes a state for a position and a velocity, and an action for a force."""

    config: ControllerConfig
    requires = ("a point mass",)

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Acts with a hand-written controller, which knows that the ball is a point mass."]

    def plan(self, state: Tensor, goal: Tensor, previous: Tensor | None, noise: Noise) -> Tensor:
        """Waypoints' positions. The data drives on through a goal, so a plan is ended where it arrives."""
        path = self.task.achieved(super().plan(state, goal, previous, noise))
        gaps = (torch.cat([self.task.achieved(state)[:, None], path[:, :-1]], dim=1) - goal[:, None]).norm(
            dim=2
        )
        has_arrived = (gaps <= self.config.arrival * self.task.stride).cummax(dim=1).values
        return torch.where(has_arrived[..., None], goal[:, None], path)

    def follow(self, plan: Tensor, state: Tensor, age: int) -> Tensor:
        position, velocity = state.chunk(2, dim=1)
        target = self.waypoint_after(plan, age + self.config.lead)
        return self.config.gain * (target - position) - self.config.damping * velocity

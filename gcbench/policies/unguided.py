"""Sample a trajectory from the diffusion model, take its first action, and sample again."""

from typing import ClassVar

from pydantic import PositiveInt
from torch import Tensor

from gcbench.api import Task
from gcbench.models.diffuser import Diffuser
from gcbench.policies.planner import Noise, Planner, PlannerConfig


class UnguidedConfig(PlannerConfig):
    rounds: PositiveInt = 5  # of denoising


class Unguided(Planner):
    """A plan is [episodes, waypoints, state + action]."""

    config: UnguidedConfig
    needs: ClassVar[tuple[str, ...]] = ("diffuser",)

    def __init__(self, task: Task, config: UnguidedConfig, diffuser: Diffuser) -> None:
        super().__init__(task, config)
        self.lent = (diffuser,)  # a tuple keeps it out of the planner's own weights

    @property
    def diffuser(self) -> Diffuser:
        return self.lent[0]

    def plan(self, state: Tensor, goal: Tensor, previous: Tensor | None, noise: Noise) -> Tensor:
        noises = noise(self.config.rounds, 1, *self.diffuser.shape).expand(-1, len(state), -1, -1)
        return self.diffuser.decode(self.diffuser.sample(state, goal, noises), state)

    def follow(self, plan: Tensor, state: Tensor, age: int) -> Tensor:
        return self.waypoint_after(plan, age)[:, self.task.state_size :]

    def waypoint_after(self, plan: Tensor, steps: int) -> Tensor:
        return plan[:, int((self.diffuser.times[:-1] <= steps).sum())]

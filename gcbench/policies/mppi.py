"""MPPI in a model fitted to the dataset, towards where a critic's distance is least."""

from typing import Any

import torch
from pydantic import NonNegativeFloat
from torch import Tensor
from torch.nn.functional import softplus

from gcbench.api import Learner, Task
from gcbench.models.world import World
from gcbench.policies.path_integral import PathIntegral, PathIntegralConfig
from gcbench.policies.prospects import ProspectConfig, Teachers, steps_left


class MPPIConfig(ProspectConfig, PathIntegralConfig):
    support_weight: NonNegativeFloat = 4  # steps per unit of log-odds
    support_margin: float = 2  # the log-odds of being off the data at which the penalty sets in


class MPPI(PathIntegral):
    config: MPPIConfig
    needs = ("critic", "world")

    def __init__(self, task: Task, config: MPPIConfig, critic: Learner, world: World) -> None:
        super().__init__(task, config)
        self.teachers = Teachers(critic, world)

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Plans by MPPI in a learned model; near the goal, straight lines replace its distance."]

    def cost(self, state: Tensor, goal: Tensor, actions: Tensor) -> Tensor:
        config, (critic, world) = self.config, self.teachers
        off_support = torch.zeros(len(state))
        for action in actions.unbind(dim=1):
            before, state = world.hold(state, action)[:, -2:].unbind(dim=1)
            off_support += softplus(world.off_support(self.task.achieved(state)) - config.support_margin)
        remaining = steps_left(critic, state, self.task.achieved(state - before), goal, config)
        return remaining + config.support_weight * off_support / config.decisions

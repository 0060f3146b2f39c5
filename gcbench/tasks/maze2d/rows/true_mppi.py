"""A reference row: MPPI in the maze's own simulator, on the task's own reward."""

import numpy as np
import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.api import Task
from gcbench.policies.path_integral import PathIntegral, PathIntegralConfig
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import step_all


class TrueMPPIConfig(PathIntegralConfig):
    replan: PositiveInt = 8
    decisions: PositiveInt = 6
    hold: PositiveInt = 8  # steps a decision
    temperature: PositiveFloat = 1


class TrueMPPI(PathIntegral):
    config: TrueMPPIConfig

    def __init__(self, config: TrueMPPIConfig, maze: Maze, radius: float) -> None:
        super().__init__(Task(torch.zeros(4), torch.ones(4), goal_size=2, action_size=2, stride=1), config)
        self.maze, self.radius = maze, radius
        self.seed.zero_()  # a reference is the same for every seed

    def cost(self, state: Tensor, goal: Tensor, actions: Tensor) -> Tensor:
        """Minus the return: the steps spent within the goal's radius."""
        states, (goal_x, goal_y) = state.double().numpy(), goal.T.contiguous().numpy()
        earned = np.zeros(len(state), np.float32)
        for action in actions.transpose(0, 1).contiguous().numpy():
            for _ in range(self.config.hold):
                states = step_all(self.maze.walls, states, action, 1)
                earned += (states[:, 0] - goal_x) ** 2 + (states[:, 1] - goal_y) ** 2 <= self.radius**2
        return torch.from_numpy(-earned)

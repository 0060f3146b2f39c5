"""Network inputs. Fourier features let a small network tell the two sides of a wall apart."""

import math

import torch
from torch import Tensor, nn

from gcbench.api import Task
from gcbench.nets.mlp import NetworkConfig

NEAR = 15  # strides: an offset is told apart well up to about this length, and squashed beyond it


class Features(nn.Module):
    """A state, or just its goal coordinates, standardised and followed by waves over goal space.

    Without a geometry there is no length to give the waves, and so there are none.
    """

    frequencies: Tensor
    phases: Tensor

    def __init__(self, task: Task, config: NetworkConfig, inputs: int) -> None:
        super().__init__()
        self.task = task
        count = config.frequencies if task.has_geometry else 0
        frequencies = torch.zeros(inputs, count)
        if count:
            frequencies[: task.goal_size].normal_(std=2 * math.pi / (config.wavelength * task.stride))
        self.register_buffer("frequencies", frequencies.repeat(1, 2))
        self.register_buffer("phases", torch.tensor([0, math.pi / 2]).repeat_interleave(count))
        self.size = inputs + 2 * count

    def forward(self, x: Tensor) -> Tensor:
        if not len(self.phases):
            return self.task.standardise(x)
        waves = torch.addmm(self.phases, x, self.frequencies).sin()
        return torch.cat([self.task.standardise(x), waves], dim=1)


class PairFeatures(nn.Module):
    """A state and a goal together, with the offset between them magnified close by."""

    def __init__(self, task: Task, config: NetworkConfig) -> None:
        super().__init__()
        self.task = task
        self.state = Features(task, config, task.state_size)
        self.goal = Features(task, config, task.goal_size)
        self.size = self.state.size + self.goal.size + task.goal_size

    def forward(self, state: Tensor, goal: Tensor) -> Tensor:
        task = self.task
        # Without a geometry, coordinates have no unit in common, so each is measured by its own spread.
        unit = NEAR * task.stride if task.has_geometry else task.state_std[: task.goal_size]
        offset = (goal - task.achieved(state)) / unit
        return torch.cat([self.state(state), self.goal(goal), 2 * nn.functional.softsign(offset)], dim=1)

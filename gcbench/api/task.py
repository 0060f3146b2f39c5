"""What a method may know of a task."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import torch
from torch import Tensor

from gcbench.data.geometry import Geometry
from gcbench.data.sampling import Sampler


@dataclass
class Task:
    """The spaces and their scales, taken from the dataset if there is one. Actions lie in [-1, 1]."""

    state_mean: Tensor
    state_std: Tensor
    goal_size: int  # a state's first `goal_size` coordinates are the goal that it achieves
    action_size: int
    stride: float  # the mean distance that a step moves in goal space: the unit of every length setting
    discrete_states: bool = False
    discrete_actions: bool = False  # then the largest of an action's numbers names the choice
    image_side: int = 0  # if not 0, states and goals are flattened colour pictures with so many rows
    has_geometry: bool = True  # whether goals are points, so that `stride` and straight lines mean something

    @classmethod
    def of(cls, data: Sampler, discrete_actions: bool = False) -> Task:
        std, mean = torch.std_mean(data.states.cpu(), dim=0)
        sizes = data.achieved.shape[1], data.actions.shape[1]
        kinds = {"discrete_actions": discrete_actions, "has_geometry": data.has_geometry}
        return cls(mean, torch.where(std > 1e-6, std, 1), *sizes, data.stride, **kinds)

    @classmethod
    def with_scales(cls, state_mean: Sequence[float], state_std: Sequence[float], **fields: Any) -> Task:
        return cls(torch.tensor(state_mean).float(), torch.tensor(state_std).float(), **fields)

    def move_to(self, device: str) -> None:
        """In place, since every network of a learner holds this one object."""
        self.state_mean, self.state_std = self.state_mean.to(device), self.state_std.to(device)

    @property
    def geometry(self) -> Geometry | None:
        return Geometry(self.stride) if self.has_geometry else None

    @property
    def state_size(self) -> int:
        return len(self.state_mean)

    def achieved(self, state: Tensor) -> Tensor:
        return state[..., : self.goal_size]

    def standardise(self, x: Tensor) -> Tensor:
        """States, or goals, with zero mean and unit variance over the dataset."""
        return (x - self.state_mean[: x.shape[-1]]) / self.state_std[: x.shape[-1]]

    def nearest_action(self, numbers: Tensor) -> Tensor:
        """The action that these numbers stand for: clipped, or one-hot if actions are discrete."""
        if self.discrete_actions:
            return torch.zeros_like(numbers).scatter_(-1, numbers.argmax(dim=-1, keepdim=True), 1)
        return numbers.clamp(-1, 1)

    def typical_state(self, goal: Tensor) -> Tensor:
        """States that achieve these goals, and are average otherwise."""
        return torch.cat([goal, self.state_mean[self.goal_size :].expand(*goal.shape[:-1], -1)], dim=-1)

    def jitter(self, x: Tensor, strides: float, deviations: float = 0.0) -> Tensor:
        """States or goals plus Gaussian noise: `strides` in goal space, `deviations` in other coordinates.

        Without a geometry there is no telling what a small change is, and so no noise.
        """
        if not self.has_geometry or not x.is_floating_point():  # the latter are pictures, yet to be encoded
            return x
        scale = deviations * self.state_std[: x.shape[-1]]
        scale[: self.goal_size] = strides * self.stride
        return torch.addcmul(x, scale, torch.randn_like(x))


class Simulator(Protocol):
    """Where an online learner acts: the task's own simulator, or a model of it."""

    radius: float  # a goal this near is reached
    horizon: int
    hold: int  # steps for which an exploring action is usually held

    def reset(self, goals: int, repeats: int, data: Sampler) -> tuple[Tensor, Tensor]:
        """Begin episodes, each `repeats` times in a row. A model takes their states and goals from `data`."""

    def step(self, action: Tensor, hold: int) -> Tensor:
        """The episodes' states after holding each one's action for `hold` steps."""

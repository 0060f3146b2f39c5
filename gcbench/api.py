"""All that a method needs: what it may know of a task, and what it gives back."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, ClassVar, Protocol

import torch
from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gcbench.data.sampling import Sampler, Shape

__all__ = [
    "Batch",
    "Config",
    "Discount",
    "Learner",
    "Losses",
    "Sampler",
    "Settings",
    "Shape",
    "Share",
    "Simulator",
    "Task",
]

Batch = dict[str, Tensor]
Losses = dict[str, Tensor]
Share = Annotated[float, Field(ge=0, le=1)]
Discount = Annotated[float, Field(gt=0, lt=1)]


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

    @classmethod
    def of(cls, data: Sampler, discrete_actions: bool = False) -> Task:
        std, mean = torch.std_mean(data.states.cpu(), dim=0)
        sizes = data.achieved.shape[1], data.actions.shape[1]
        return cls(
            mean, torch.where(std > 1e-6, std, 1), *sizes, data.stride, discrete_actions=discrete_actions
        )

    def move_to(self, device: str) -> None:
        """In place, since every network of a learner holds this one object."""
        self.state_mean, self.state_std = self.state_mean.to(device), self.state_std.to(device)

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
        """States or goals plus Gaussian noise: `strides` in goal space, `deviations` in other coordinates."""
        if not x.is_floating_point():  # pictures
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


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Config(Settings):
    """The settings that every learner has. A subclass's fields are a suite's `params`."""

    steps: PositiveInt = 10_000
    lr: PositiveFloat = 2e-3
    batch_size: int = Field(default=256, ge=2)
    anneal: bool = True  # lower the learning rate to zero along a cosine


class Learner(nn.Module, ABC):
    """Something trained by gradient steps. Annotate `config` with your own subclass of `Config`.

    Give it `distance`, so that any policy can act on it, or `act`, to be its own policy, or both.
    Whatever must survive an interruption is a parameter or a buffer.
    """

    config: Config
    # Handed to the constructor by name: a trained "critic" or "world", or the true "simulator".
    needs: ClassVar[tuple[str, ...]] = ()

    def __init__(self, task: Task, config: Any) -> None:
        super().__init__()
        self.task, self.config = task, config

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        """Sentences that every table which shows this learner must carry."""
        return []

    @abstractmethod
    def draw(self, data: Sampler, shape: Shape) -> Batch:
        """A whole round's batches: tensors whose leading axes are `shape`, (updates, batch size)."""

    @abstractmethod
    def losses(self, batch: Batch) -> Losses:
        """Named scalars, whose sum is minimised."""

    def distance(self, state: Tensor, goal: Tensor) -> Tensor:
        """The steps from each state to its goal, differentiable in the state."""
        raise NotImplementedError

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        """The action to be scored in each state."""
        raise NotImplementedError

    def after_step(self) -> None:
        """Called without gradients after each update: the place to move target networks."""

    def learning_rates(self) -> dict[str, float]:
        """Attributes that train at another rate than `config.lr`."""
        return {}

    @property
    def round_steps(self) -> int:
        """How many updates' batches are drawn at once."""
        return max(1, 32_768 // self.config.batch_size)

    def update(self, batch: Batch) -> Losses:
        """One step. Shapes are fixed and nothing leaves the device, so the runner may capture it."""
        losses = self.losses(batch)
        self.optimizer.zero_grad()
        first, *others = losses.values()
        sum(others, first).backward()
        self.optimizer.step()
        with torch.no_grad():
            self.after_step()
        return {name: loss.detach() for name, loss in losses.items()}

    def set_progress(self, fraction: float) -> None:
        """Set the learning rates for this point of training."""
        scale = (1 + math.cos(math.pi * fraction)) / 2 if self.config.anneal else 1.0
        for group in self.optimizer.param_groups:
            group["lr"].fill_(scale * group["peak_lr"])

    @cached_property
    def optimizer(self) -> torch.optim.Optimizer:
        rates = self.learning_rates()
        groups: dict[float, list[Tensor]] = {}
        for name, parameter in self.named_parameters():
            if parameter.requires_grad:
                own = (rate for prefix, rate in rates.items() if f"{name}.".startswith(f"{prefix}."))
                groups.setdefault(next(own, self.config.lr), []).append(parameter)
        device = next(self.parameters()).device
        return torch.optim.Adam(
            [
                {"params": group, "lr": torch.tensor(lr, device=device), "peak_lr": lr}
                for lr, group in groups.items()
            ],
            fused=True,
            capturable=device.type == "cuda",
        )

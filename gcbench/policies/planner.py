"""Policies that are not trained: they plan while they act, with parts that were."""

from abc import abstractmethod
from collections.abc import Callable
from itertools import count
from typing import Any

import torch
from pydantic import PositiveInt
from torch import Tensor

from gcbench.api import Batch, Learner, Losses, Sampler, Settings, Shape, Task

type Act = Callable[[Tensor, Tensor], Tensor]
type Noise = Callable[..., Tensor]  # standard normal numbers of the given sizes


class PlannerConfig(Settings):
    replan: PositiveInt = 4  # steps between plans


def noise_from(seed: int) -> Noise:
    """Draw it without an axis for episodes: all then get the same, and none depends on its batch."""
    generator = torch.Generator().manual_seed(seed)
    return lambda *sizes: torch.randn(sizes, generator=generator)


class Untrained(Learner):
    config: Any  # any `Settings`: there are no steps or rates to set

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        raise NotImplementedError

    def losses(self, batch: Batch) -> Losses:
        raise NotImplementedError


class Planner(Untrained):
    seed: Tensor

    def __init__(self, task: Task, config: PlannerConfig) -> None:
        super().__init__(task, config)
        self.register_buffer("seed", torch.randint(2**62, ()))

    @abstractmethod
    def plan(self, state: Tensor, goal: Tensor, previous: Tensor | None, noise: Noise) -> Tensor:
        """Each episode's plan, along the first axis."""

    @abstractmethod
    def follow(self, plan: Tensor, state: Tensor, age: int) -> Tensor:
        """The action, `age` steps after the plan was made."""

    def pilot(self) -> Act:
        """A policy for one batch of episodes, from their first step on. It remembers their plans."""
        steps, noise = count(), noise_from(int(self.seed))
        plan: Tensor | None = None

        def act(state: Tensor, goal: Tensor) -> Tensor:
            nonlocal plan
            age = next(steps) % self.config.replan
            if plan is None or not age:
                plan = self.plan(state, goal, plan, noise)
            return self.follow(plan, state, age).clamp(-1, 1)

        return act

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.pilot()(state, goal)

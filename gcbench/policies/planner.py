"""Policies that are not trained: they plan while they act, with parts that were."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple

import torch
from pydantic import PositiveInt
from torch import Tensor

from gcbench.api import Policy, Settings, Task
from gcbench.api.part import Trait

type Noise = Callable[..., Tensor]  # standard normal numbers of the given sizes


class PlannerConfig(Settings):
    replan: PositiveInt = 4  # steps between plans


def noise_from(seed: int) -> Noise:
    """Draw it without an axis for episodes: all then get the same, and none depends on its batch."""
    generator = torch.Generator().manual_seed(seed)
    return lambda *sizes: torch.randn(sizes, generator=generator)


class Memory(NamedTuple):
    noise: Noise
    plan: Tensor | None = None
    age: int = 0  # steps since the plan was made


class Planner(Policy):
    config: PlannerConfig
    requires: ClassVar[tuple[Trait, ...]] = ("continuous actions",)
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

    @classmethod
    def needs_geometry(cls, config: Any) -> bool:
        return True

    def start(self, states: Tensor, goals: Tensor) -> Memory:
        return Memory(noise_from(int(self.seed)))

    def step(self, memory: Memory, states: Tensor, goals: Tensor) -> tuple[Tensor, Memory]:
        noise, plan, age = memory
        if plan is None or age == self.config.replan:
            plan, age = self.plan(states, goals, plan, noise), 0
        return self.follow(plan, states, age).clamp(-1, 1), Memory(noise, plan, age + 1)

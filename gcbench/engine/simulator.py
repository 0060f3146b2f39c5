"""The true environment, handed only to learners that declare a need of it and are marked online for it."""

import numpy as np
import torch
from torch import Tensor

from gcbench.api import Sampler
from gcbench.errors import InputError
from gcbench.tasks.environment import Environment


class TrueSimulator:
    def __init__(self, environment: Environment, horizon: int) -> None:
        self.environment, self.horizon, self.device = environment, horizon, "cpu"
        self.radius, self.hold = environment.radius, environment.hold
        self.at_once = environment.at_once
        self._steps = 0

    def reset(self, goals: int, repeats: int, data: Sampler | None = None) -> tuple[Tensor, Tensor]:
        seed = int(torch.randint(2**32, 2**62, ()))  # apart from the seeds of scored episodes
        return self.begin(seed, range(goals), repeats)

    def begin(self, seed: int, numbers: range, repeats: int) -> tuple[Tensor, Tensor]:
        if (count := len(numbers) * repeats) > self.environment.at_once:
            raise InputError(
                f"a round has {count:,} episodes, and {self.environment.name} runs at most "
                f"{self.environment.at_once:,} side by side; begin fewer at a time"
            )
        self._episodes = self.environment.episodes(seed, numbers, repeats)
        self.lengths = np.zeros(count, np.int64)  # of each episode so far: one that has ended stays put
        states, goals = (torch.from_numpy(each).float().to(self.device) for each in self._episodes.reset())
        return states, goals

    def step(self, action: Tensor, hold: int) -> Tensor:
        step = self._episodes.step(action.numpy(force=True), hold)
        taken = np.full(len(action), hold) if step.taken is None else step.taken
        self.lengths += taken
        self._steps += int(taken.sum())
        return torch.from_numpy(step.states).to(action)

    def take_steps(self) -> int:
        """The simulator steps since the last call."""
        steps, self._steps = self._steps, 0
        return steps

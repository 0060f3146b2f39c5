"""Errands, gcbench's own method for manipulation: clone chunks of actions, given where objects next rest.

Between two rests the data does one purposeful thing, so the goal explains its actions. A goal taken
from any later step does not, and neither does the pose of the arm in it.
"""

from typing import Self

import torch
from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator
from torch import Tensor

from gcbench.api import Batch, Learner, Losses, Policy, Sampler, Shape, Share, Task, metrics
from gcbench.models.rests import find_rests
from gcbench.nets.mlp import MLP, NetworkConfig


class ErrandsConfig(NetworkConfig):
    steps: PositiveInt = 25_000
    lr: PositiveFloat = 3e-3
    width: PositiveInt = 256
    frequencies: NonNegativeInt = 0
    chunk: PositiveInt = 8  # actions predicted together
    commit: PositiveInt = 8  # of which so many are carried out
    noise: NonNegativeFloat = 0.03  # deviations, on the states that it learns from
    stillness: Share = 0.3  # of the steps, for which an object's coordinates lie still
    settle: PositiveInt = 5  # steps without a move that make a rest
    salience: Share = 0.5  # of the most rearranged coordinate's change: what another needs to matter

    @model_validator(mode="after")
    def _fits(self) -> Self:
        if self.commit > self.chunk:
            raise ValueError("`commit` cannot be more than `chunk`")
        return self


class Errands(Learner, Policy):
    config: ErrandsConfig
    requires = ("continuous actions",)
    matters: Tensor

    def __init__(self, task: Task, config: ErrandsConfig) -> None:
        super().__init__(task, config)
        self.network = MLP(task.state_size + task.goal_size, config.chunk * task.action_size, config)
        self.register_buffer("matters", torch.ones(task.goal_size))

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        config = self.config
        rests = find_rests(data, config.stillness, config.settle, config.salience)
        self.matters.copy_(rests.matters)
        picks = torch.randint(len(rests.rows), shape, device=rests.rows.device)
        rows = rests.rows[picks]
        window = data.window(rows, config.chunk).minimum(data.after(rows, config.chunk)[..., None] - 1)
        states = data.states[rows]
        return {
            "state": states + config.noise * self.task.state_std * torch.randn_like(states),
            "goal": data.achieved[rests.settled[picks]],
            "actions": data.actions[window],
        }

    def losses(self, batch: Batch) -> Losses:
        errors = (self._chunk(batch["state"], batch["goal"]) - batch["actions"]).abs()
        return {"cloning": errors.mean()} | metrics(
            first_error=errors[:, 0].mean(), goal_coordinates=self.matters.sum()
        )

    def step(self, memory: Tensor | None, states: Tensor, goals: Tensor) -> tuple[Tensor, Tensor]:
        """The memory is the actions that are yet to be carried out: [episodes, steps, action]."""
        if memory is None or not memory.shape[1]:
            memory = self._chunk(states, goals)[:, : self.config.commit].clamp(-1, 1)
        return memory[:, 0], memory[:, 1:]

    def _chunk(self, state: Tensor, goal: Tensor) -> Tensor:
        task = self.task
        inputs = torch.cat([task.standardise(state), task.standardise(goal) * self.matters], dim=1)
        return self.network.forward(inputs).view(len(state), self.config.chunk, -1)

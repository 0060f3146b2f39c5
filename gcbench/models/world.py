"""The world: a model, fitted to a dataset, of how actions move a state and where the data has been."""

from typing import Any

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn
from torch.nn.functional import softplus

from gcbench.api import Batch, Learner, Losses, Sampler, Shape, Share, Task
from gcbench.nets.features import Features
from gcbench.nets.mlp import MLP, NetworkConfig
from gcbench.nets.pure import pure


class WorldConfig(NetworkConfig):
    steps: PositiveInt = 2_500
    lr: PositiveFloat = 1e-2
    width: PositiveInt = 48
    depth: NonNegativeInt = 2
    frequencies: NonNegativeInt = 24
    wavelength: PositiveFloat = 90
    span: int = Field(default=8, ge=2)  # steps that one call predicts
    blur: PositiveFloat = 14  # strides; the support is where the data is denser than its blurred copy
    evenness: Share = 1.0


class World(Learner):
    config: WorldConfig
    change_scale: Tensor

    def __init__(self, task: Task, config: WorldConfig) -> None:
        super().__init__(task, config)
        inputs, outputs = task.state_size + config.span * task.action_size, config.span * task.state_size
        self.dynamics = MLP(inputs, outputs, config)
        self.linear_dynamics = nn.Linear(inputs, outputs)
        self.features = Features(task, config, task.goal_size)
        self.support = MLP(self.features.size, 1, config)
        scale = task.state_std / 10
        scale[: task.goal_size] = task.stride
        self.register_buffer("change_scale", torch.arange(1, config.span + 1)[:, None] * scale)

    @classmethod
    def needs_geometry(cls, config: Any) -> bool:
        return True

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        rows = data.rows(shape, room=self.config.span, evenness=self.config.evenness)
        window = data.window(rows, self.config.span)
        return {
            "state": data.states[rows],
            "actions": data.actions[window],
            "path": data.states[window + 1],
            "blurred": self.task.jitter(data.achieved[rows], self.config.blur),
        }

    def losses(self, batch: Batch) -> Losses:
        error = (self.predict(batch["state"], batch["actions"]) - batch["path"]) / self.change_scale
        visited, blurred = self.off_support(
            torch.cat([self.task.achieved(batch["state"]), batch["blurred"]])
        ).chunk(2)
        return {"dynamics": error.abs().mean(), "support": (softplus(visited) + softplus(-blurred)).mean()}

    def predict(self, state: Tensor, actions: Tensor) -> Tensor:
        """The [batch, span, state] path that [batch, span, action] actions lead along."""
        inputs = torch.cat([self.task.standardise(state), actions.flatten(1)], dim=1)
        change = (self.dynamics(inputs) + self.linear_dynamics(inputs)).view(len(state), self.config.span, -1)
        return torch.addcmul(state[:, None], change, self.change_scale)

    @pure
    def hold(self, state: Tensor, action: Tensor) -> Tensor:
        """The path of one action held for the whole span."""
        return self.predict(state, action[:, None].expand(-1, self.config.span, -1))

    @pure
    def off_support(self, achieved: Tensor) -> Tensor:
        """The log-odds that a point of goal space is not one that the data visits."""
        logit: Tensor = self.support(self.features(achieved))[:, 0]
        return logit

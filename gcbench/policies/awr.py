"""Advantage-weighted regression: clone the data's actions, the more the nearer they brought the goal."""

from typing import Any

import torch
from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from gcbench.api import Batch, Discount, Learner, Losses, Sampler, Shape, Share, Task
from gcbench.nets.actor import Actor
from gcbench.nets.mlp import NetworkConfig


class AWRConfig(NetworkConfig):
    steps: PositiveInt = 5_000
    lr: PositiveFloat = 4e-3
    width: PositiveInt = 96
    span: PositiveInt = 8  # steps over which an action is judged
    temperature: PositiveFloat = 3.0  # per `span` steps of advantage
    max_weight: PositiveFloat = 100
    future_discount: Discount = 0.98
    random_share: Share = 0.5
    evenness: Share = 0.5


class AWR(Learner):
    config: AWRConfig
    needs = ("critic",)
    requires = ("continuous actions",)

    def __init__(self, task: Task, config: AWRConfig, critic: Learner) -> None:
        super().__init__(task, config)
        self.critic_distance = critic.distance
        self.actor = Actor(task, config)

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Acts with an advantage-weighted policy fitted to its distance, not with its paper's actor."]

    def draw(self, data: Sampler, shape: Shape) -> Batch:
        config = self.config
        rows = data.rows(shape, room=config.span, evenness=config.evenness)
        return {
            "state": data.states[rows],
            "action": data.actions[rows],
            "later_state": data.states[rows + config.span],
            "goal": data.achieved[
                data.goal_rows(rows, config.future_discount, config.random_share, config.evenness)
            ],
        }

    def losses(self, batch: Batch) -> Losses:
        config, state, goal = self.config, batch["state"], batch["goal"]
        with torch.no_grad():
            before, after = self.critic_distance(
                torch.cat([state, batch["later_state"]]), goal.repeat(2, 1)
            ).chunk(2)
            weight = (
                (config.temperature * ((before - after) / config.span - 1)).exp().clamp(max=config.max_weight)
            )
        return {"cloning": -(weight * self.actor.log_prob(self.actor(state, goal), batch["action"])).mean()}

    def act(self, state: Tensor, goal: Tensor) -> Tensor:
        action: Tensor = self.actor(state, goal)
        return action

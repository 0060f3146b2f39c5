"""TD3 with hindsight relabelling, online: it learns from a growing replay of its own noisy episodes."""

from typing import Any

import torch
from pydantic import NonNegativeFloat, PositiveInt, model_validator
from torch import Tensor

from gcbench.algos.td3_her import TD3HER, TD3Config
from gcbench.api import Batch, Sampler, Shape, Share, Simulator, Task
from gcbench.data.replay import Replay, play


class OnlineTD3Config(TD3Config):
    steps: PositiveInt = 7_000
    cloning_weight: NonNegativeFloat = 0.1  # of its own past actions; it keeps tanh from saturating
    span: PositiveInt = 8  # also the steps for which an exploring action is held
    evenness: Share = 0
    updates: PositiveInt = 100  # a round
    episodes: PositiveInt = 32  # a round
    decisions: PositiveInt = 25  # an episode
    capacity: PositiveInt = 1_000  # episodes
    exploration_noise: NonNegativeFloat = 0.7

    @model_validator(mode="after")
    def _round_fits(self) -> OnlineTD3Config:
        if self.episodes > self.capacity:
            raise ValueError(f"a round's {self.episodes} episodes do not fit a capacity of {self.capacity}")
        return self


class OnlineTD3HER(TD3HER):
    config: OnlineTD3Config
    needs = ("simulator",)

    def __init__(self, task: Task, config: OnlineTD3Config, simulator: Simulator) -> None:
        super().__init__(task, config)
        self.simulator = simulator
        self.replay = Replay(
            config.capacity, config.decisions * config.span, task.state_size, task.action_size
        )

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Off-policy: trained in the simulator."]

    @property
    def round_steps(self) -> int:
        return self.config.updates

    def explore(self, state: Tensor, goal: Tensor) -> Tensor:
        action = self.act(state, goal)
        return self.task.nearest_action(action + self.config.exploration_noise * torch.randn_like(action))

    @torch.no_grad()
    def draw(self, data: Sampler, shape: Shape) -> Batch:
        config, start = self.config, self.simulator.reset(self.config.episodes, 1, data)
        self.replay.add(*play(self.explore, self.simulator.step, *start, config.decisions, config.span))
        return super().draw(
            Sampler.of_episodes(*self.replay.filled, self.task.goal_size, self.task.stride), shape
        )

"""TD3 with hindsight relabelling, online: it learns from a growing replay of its own noisy episodes."""

import math
from typing import Any

from pydantic import NonNegativeFloat, PositiveInt, model_validator

from gcbench.algos.td3_her import TD3HER, TD3Config
from gcbench.api import Exploration, Share, Simulator, Task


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
        self.register_load_state_dict_pre_hook(_drop_replay)  # type: ignore[no-untyped-call]

    @classmethod
    def exploration(cls, config: Any) -> Exploration:
        return Exploration(
            episodes=config.episodes * math.ceil(config.steps / config.updates),
            horizon=config.decisions * config.span,
            noise=config.exploration_noise,
            at_once=config.episodes,
            capacity=config.capacity,
            hold=config.span,
        )

    @classmethod
    def notes(cls, config: Any) -> list[str]:
        return ["Off-policy: trained in the simulator."]

    @property
    def round_steps(self) -> int:
        return self.config.updates


def _drop_replay(_: OnlineTD3HER, weights: dict[str, Any], *__: Any) -> None:
    """Checkpoints of formats 1 and 2 hold the replay too."""
    for name in [name for name in weights if name.startswith("replay.")]:
        del weights[name]

"""f-PG inside a model fitted to the dataset: gcbench's adaptation, which the paper does not have."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import torch
from pydantic import PositiveFloat
from torch import Tensor

from gcbench.algos import fpg
from gcbench.algos.fpg import FPG, FPGConfig
from gcbench.api import Departure, Sampler, Task
from gcbench.models.world import World

IN_A_MODEL = Departure(
    "gcbench's offline adaptation, trained inside a model fitted to the dataset",
    "It trains inside the learned world, where a goal within {radius} strides is reached, and a move that "
    "leaves the data's support stops where it began",
    "In the simulator",
    tuned_by=("radius", "support_limit"),
)
PAPER = replace(fpg.PAPER, departures=(IN_A_MODEL, *fpg.PAPER.departures))


class OfflineFPGConfig(FPGConfig):
    radius: PositiveFloat = 14  # strides; it stands in for the goal radius, which a dataset does not give
    support_limit: float = 6.0  # the log-odds of being off the data, past which a move is refused


class ModelSimulator:
    """The model knows no walls, so a move that leaves the data's support stops dead where it began."""

    def __init__(self, world: World, config: OfflineFPGConfig) -> None:
        self.world, self.support_limit = world, config.support_limit
        self.radius = config.radius * world.task.stride
        self.horizon, self.hold = config.horizon, world.config.span

    def reset(self, goals: int, repeats: int, data: Sampler) -> tuple[Tensor, Tensor]:
        start_rows, goal_rows = data.rows((2, goals), evenness=1.0).repeat_interleave(repeats, dim=1)
        self.state = data.states[start_rows]
        return self.state, data.achieved[goal_rows]

    def step(self, action: Tensor, hold: int) -> Tensor:
        task, moved = self.world.task, self.world.hold(self.state, action)[:, hold - 1]
        refused = self.world.off_support(task.achieved(moved)) > self.support_limit
        self.state = torch.where(refused[:, None], task.typical_state(task.achieved(self.state)), moved)
        return self.state


class OfflineFPG(FPG):
    config: OfflineFPGConfig
    paper = PAPER
    needs = ("world",)

    def __init__(self, task: Task, config: OfflineFPGConfig, world: World) -> None:
        super().__init__(task, config, ModelSimulator(world, config))

    @classmethod
    def check(cls, config: Any, needs: Mapping[str, Any]) -> None:
        if config.hold and config.hold > (span := needs["world"].span):
            raise ValueError(f"hold is {config.hold} steps, and the model predicts {span}: raise world.span")

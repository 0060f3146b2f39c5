"""OGBench's GCIQL: IQL's two critics with the goal as an input, and an actor that climbs Q.

Shapes: 2 critics, B transitions.
"""

import torch
from pydantic import NonNegativeFloat
from torch import Tensor

from gcbench.algos.ogbench.baseline import paper_of
from gcbench.algos.ogbench.extraction import ascent_with_cloning
from gcbench.algos.ogbench.networks import Network, Twins
from gcbench.algos.ogbench.temporal_difference import (
    BUDGET,
    SETTINGS,
    TemporalDifference,
    TemporalDifferenceConfig,
)
from gcbench.algos.published.iql import expectile_weight
from gcbench.api import Batch, Losses, Task, metrics
from gcbench.nets.mlp import follow, frozen_copy, without_training


class GCIQLConfig(TemporalDifferenceConfig):
    alpha: NonNegativeFloat = 0.3  # the weight of cloning


class GCIQL(TemporalDifference):
    config: GCIQLConfig
    paper = paper_of("GCIQL", BUDGET, SETTINGS | {"expectile": 0.9}, by_dataset=("discount", "alpha"))

    def __init__(self, task: Task, config: GCIQLConfig) -> None:
        super().__init__(task, config)
        self.value = Network(2 * self.features.size, 1, config)
        self.critics = Twins(2 * self.features.size + task.action_size, 1, config)
        self.targets = frozen_copy(self.critics)

    def losses(self, batch: Batch) -> Losses:
        config, action = self.config, batch["action"]
        state, next_state, goal, actor_goal = self.seen(batch, "state", "next_state", "goal", "actor_goal")
        with torch.no_grad():
            q_target = self.targets(state, goal, action)[..., 0].amin(dim=0)  # [B]
            backup = self.backup(batch, self.value(next_state, goal)[:, 0])  # [B]
        value, q = self.value(state, goal)[:, 0], self.critics(state, goal, action)[..., 0]  # [B], [2, B]
        advantage, mean = q_target - value, self.actor(state, actor_goal)
        chosen = without_training(self.critics, state, actor_goal, mean.clamp(-1, 1))[..., 0].amin(dim=0)
        return {
            "value": (expectile_weight(advantage, config.expectile) * advantage.square()).mean(),
            "q": (backup - q).square().mean(dim=1).sum(),
            "actor": ascent_with_cloning(chosen, mean, action, config.alpha),
        } | metrics(mean_value=value.mean(), chosen_q=chosen.mean())

    def after_step(self) -> None:
        follow(self.targets, self.critics, self.config.target_rate)

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.steps_of(self.value(state, goal)[:, 0])

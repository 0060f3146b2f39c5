"""Implicit V-learning, which GCIVL and HIQL share. It needs no actions, and is optimistic about chance.

Shapes: 2 critics, B transitions.
"""

import torch
from torch import Tensor

from gcbench.algos.ogbench.networks import Twins
from gcbench.algos.ogbench.temporal_difference import TemporalDifference, TemporalDifferenceConfig
from gcbench.algos.published.iql import expectile_weight
from gcbench.api import Batch, Losses, Task, metrics
from gcbench.nets.mlp import follow, frozen_copy


class ImplicitValues(TemporalDifference):
    def __init__(self, task: Task, config: TemporalDifferenceConfig, aim_size: int | None = None) -> None:
        super().__init__(task, config, aim_size)
        self.values = Twins(self.features.size + (aim_size or self.features.size), 1, config)
        self.targets = frozen_copy(self.values)

    def aim(self, state: Tensor, goal: Tensor) -> Tensor:
        """What a critic is told of the goal."""
        return goal

    def value_losses(self, batch: Batch) -> Losses:
        """E[|τ - 1(A < 0)| (r + γ V̄(s′, g) - V(s, g))²], with the advantage A from the targets alone."""
        state, next_state, goal = self.seen(batch, "state", "next_state", "goal")
        aim = self.aim(state, goal)
        with torch.no_grad():
            backup = self.backup(
                batch, self.targets(next_state, self.aim(next_state, goal))[..., 0]
            )  # [2, B]
            advantage = backup.amin(dim=0) - self.targets(state, aim)[..., 0].mean(dim=0)  # [B]
        values = self.values(state, aim)[..., 0]  # [2, B]
        errors = expectile_weight(advantage, self.config.expectile) * (backup - values).square()
        return {"value": errors.mean(dim=1).sum()} | metrics(mean_value=values.mean())

    def value(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.values.forward(state, self.aim(state, goal))[..., 0].mean(dim=0)

    @torch.no_grad()
    def advantage(self, state: Tensor, later_state: Tensor, goal: Tensor) -> Tensor:
        return self.value(later_state, goal) - self.value(state, goal)

    def after_step(self) -> None:
        follow(self.targets, self.values, self.config.target_rate)

    def steps_between(self, state: Tensor, goal: Tensor) -> Tensor:
        return self.steps_of(self.value(state, goal))

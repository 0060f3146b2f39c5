"""The baselines that back values up. A step earns -1, and being in the goal's very row ends the episode."""

import math

import torch
from pydantic import PositiveFloat
from torch import Tensor

from gcbench.algos.ogbench.baseline import Baseline, BaselineConfig
from gcbench.api import Batch, Discount, Sampler, Share

BUDGET = {"target_rate": 0.005}
SETTINGS = {"own_share": 0.2, "random_share": 0.3}
LEAST_CHANCE = 1e-3  # of ever arriving, so that a value at its floor stands for finitely many steps


class TemporalDifferenceConfig(BaselineConfig):
    discount: Discount = 0.99
    expectile: Share = 0.9
    target_rate: PositiveFloat = 0.05
    own_share: Share = 0.2  # of a critic's goals: the state itself
    random_share: Share = 0.3  # the rest are from the state's future


class TemporalDifference(Baseline):
    config: TemporalDifferenceConfig

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        config, lot = self.config, torch.rand(rows.shape, device=rows.device)
        goals = torch.where(
            lot < 1 - config.random_share, data.future(rows, config.discount), data.rows(rows.shape)
        )
        goals = torch.where(lot < config.own_share, rows, goals)
        return super().transitions(data, rows) | {
            "next_state": data.states[rows + 1],
            "goal": data.states[goals],
            "goes_on": (goals != rows).float(),
        }

    def backup(self, batch: Batch, next_value: Tensor) -> Tensor:
        """r + γ V(s′, g), and 0 at the goal."""
        return batch["goes_on"] * (self.config.discount * next_value - 1)

    def steps_of(self, value: Tensor) -> Tensor:
        """Inverts V = -(1 - γ^d) / (1 - γ)."""
        discount = self.config.discount
        return (1 + (1 - discount) * value).clamp(min=LEAST_CHANCE).log() / math.log(discount)

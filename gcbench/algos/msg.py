"""Model standard-deviation gradients (Ghasemipour, Gu and Nachum, 2022), conditioned on goals.

Each critic of an ensemble learns from its own target, so they drift apart wherever the data does not
hold them together. The actor improves a lower confidence bound.
"""

import torch
from pydantic import Field, NonNegativeFloat, PositiveInt
from torch import Tensor

from gcbench.algos.shared.hindsight import backup, steps_of
from gcbench.algos.td3_her import TD3HER, TD3Config
from gcbench.api import Batch
from gcbench.nets.mlp import without_training


class MSGConfig(TD3Config):
    steps: PositiveInt = 3_000
    critics: int = Field(default=4, ge=2)
    caution: NonNegativeFloat = 2  # the bound's standard deviations: the paper's β
    cloning_weight: NonNegativeFloat = 0.3  # without it, some seeds collapse


class MSG(TD3HER):
    config: MSGConfig

    def targets(self, batch: Batch, later_logits: Tensor) -> Tensor:
        return backup(batch, later_logits.T).T

    def steps_after(self, features: Tensor, action: Tensor) -> Tensor:
        """More steps are worse, so the lower bound of the value is an upper bound here."""
        inputs = torch.cat([features, action], dim=1)
        logits = torch.cat([without_training(critic, inputs) for critic in self.trained.critics], dim=1)
        deviation, mean = torch.std_mean(steps_of(logits, self.config.discount), dim=1)
        return mean + self.config.caution * deviation

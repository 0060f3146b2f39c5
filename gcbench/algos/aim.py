"""Adversarial Intrinsic Motivation (Durugkar, Tec, Niekum and Stone, 2021).

The reward is a potential that is highest at the goal, and that no decision may change by more than a fixed
step. It estimates the Wasserstein distance from the policy's visitation to the goal, measured in time.
"""

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor

from gcbench.algos.actor_critic import SHAPED_REWARD, ActorCritic, ActorCriticConfig
from gcbench.algos.shared.on_policy import as_in_fpg
from gcbench.api import Batch, Departure, Losses, Simulator, Task
from gcbench.nets.mlp import MLP

PAPER = as_in_fpg(
    "AIM",
    "Durugkar et al., 2021",
    Departure(
        "PPO on a potential of goal space",
        "The potential sees goal space alone, and its bound and penalty are tuned. As in f-PG's paper, PPO "
        "trains the policy",
        "A potential of whole states, and an off-policy learner",
        tuned_by=("largest_change", "penalty_weight", "discriminator_lr"),
    ),
    SHAPED_REWARD,
)


class AIMConfig(ActorCriticConfig):
    discriminator_lr: PositiveFloat = 1e-3
    largest_change: PositiveFloat = 0.1  # of the potential, over one decision
    penalty_weight: NonNegativeFloat = 10


class AIM(ActorCritic):
    config: AIMConfig
    paper = PAPER

    def __init__(self, task: Task, config: AIMConfig, simulator: Simulator) -> None:
        super().__init__(task, config, simulator)
        self.discriminator = MLP(self.features.size, 1, config)

    def learning_rates(self) -> dict[str, float]:
        return {"discriminator": self.config.discriminator_lr}

    def potentials(self, batch: Batch, *names: str) -> Tensor:
        """[names, ...]: the potential of what each named state achieves, less that of the goal."""
        places = torch.stack([batch["goal"], *(self.task.achieved(batch[name]) for name in names)])
        goal = batch["goal"].expand_as(places)
        potentials = self.estimate(self.discriminator, self.task.typical_state(places), goal)
        return potentials[1:] - potentials[0]

    def shaping(self, rollouts: Batch) -> Tensor:
        return self.potentials(rollouts, "later_state")[0]

    def losses(self, batch: Batch) -> Losses:
        before, after = self.potentials(batch, "state", "later_state")
        excess = ((after - before).abs() - self.config.largest_change).relu()
        return super().losses(batch) | {
            "wasserstein": after.mean(),
            "smoothness": self.config.penalty_weight * excess.square().mean(),
        }

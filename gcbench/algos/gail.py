"""Adversarial imitation of the goal, with the reward of GAIL, AIRL or FAIRL.

A discriminator tells the goal from the places that the policy visits, and PPO is rewarded for fooling it
(Ho and Ermon, 2016; Fu, Luo and Levine, 2018; Ghasemipour, Zemel and Gu, 2019).
"""

from collections.abc import Callable
from typing import Literal

import torch
from pydantic import Field, PositiveFloat
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy
from torch.nn.functional import logsigmoid

from gcbench.algos.actor_critic import SHAPED_REWARD, ActorCritic, ActorCriticConfig
from gcbench.algos.shared.on_policy import as_in_fpg
from gcbench.api import Batch, Departure, Losses, Simulator, Task, metrics
from gcbench.nets.mlp import MLP

# From the discriminator's logit, which estimates log(p_g / p_θ).
REWARDS: dict[str, Callable[[Tensor], Tensor]] = {
    "gail": logsigmoid,
    "airl": lambda logit: logit,
    "fairl": lambda logit: -logit * logit.clamp(max=10).exp(),
}

PAPER = as_in_fpg(
    "GAIL, AIRL and FAIRL",
    "Ho and Ermon, 2016; Fu et al., 2018; Ghasemipour et al., 2019",
    Departure(
        "a plain discriminator of goal space",
        "The discriminator tells noisy copies of the goal from visited places, with smoothed labels. It has "
        "no gradient penalty, and for AIRL no shaping potential",
        "It tells an expert's states and actions from the policy's",
        tuned_by=("discriminator_lr", "goal_width", "smoothing"),
    ),
    Departure(
        "FAIRL's term repels from the goal and is outweighed (so this is nearly sparse PPO)",
        "FAIRL's term is lowest at the goal itself, so the policy learns only where `sparse_weight` swamps "
        "it. The bundled `fairl` rows are therefore nearly `ppo-sparse`",
        "The term is the whole reward",
        only_with={"reward": "fairl"},
    ),
    SHAPED_REWARD,
    choices=("reward",),
)


class GAILConfig(ActorCriticConfig):
    reward: Literal["gail", "airl", "fairl"] = "gail"
    discriminator_lr: PositiveFloat = 1e-3
    goal_width: PositiveFloat = 0.6  # goal radii: the deviation of the goal's samples
    smoothing: float = Field(default=0.1, ge=0, lt=0.5)  # of the labels


class GAIL(ActorCritic):
    config: GAILConfig
    paper = PAPER

    def __init__(self, task: Task, config: GAILConfig, simulator: Simulator) -> None:
        super().__init__(task, config, simulator)
        self.discriminator = MLP(self.features.size, 1, config)

    def learning_rates(self) -> dict[str, float]:
        return {"discriminator": self.config.discriminator_lr}

    def logit(self, place: Tensor, goal: Tensor) -> Tensor:
        """It sees goal space alone, since the goal says nothing of a state's other coordinates."""
        return self.estimate(self.discriminator, self.task.typical_state(place), goal)

    def shaping(self, rollouts: Batch) -> Tensor:
        visited = self.task.achieved(rollouts["later_state"])
        return REWARDS[self.config.reward](self.logit(visited, rollouts["goal"]))

    def assess(self, rollouts: Batch) -> Batch:
        noise = self.config.goal_width * self.simulator.radius * torch.randn_like(rollouts["goal"])
        return super().assess(rollouts) | {"goal_sample": rollouts["goal"] + noise}

    def losses(self, batch: Batch) -> Losses:
        places = torch.stack([batch["goal_sample"], self.task.achieved(batch["later_state"])])
        logits = self.logit(places, batch["goal"].expand_as(places))
        labels = torch.full_like(logits, self.config.smoothing)
        labels[0] = 1 - self.config.smoothing
        return (
            super().losses(batch)
            | {"discriminator": cross_entropy(logits, labels)}
            | metrics(visited_logit=logits[1].mean())
        )

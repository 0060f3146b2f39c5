"""One-step transitions with goal states chosen in hindsight, for methods whose papers have no goals.

Each step costs 1 until the goal state is reached, which ends the episode.
"""

import math

import torch
from torch import Tensor

from gcbench.algos.shared.state_goals import StateGoals, StateGoalsConfig
from gcbench.api import Batch, Departure, Discount, Sampler, Share

RELABELLING = Departure(
    "goals relabelled in hindsight",
    "The goal is the next state ({next_share} of the time), or else a random one ({random_share} of the "
    "rest) or a later one. The reward is 0 on reaching that very state, which ends the episode, and else −1",
    "The task's own reward, and no goals",
    tuned_by=("next_share", "random_share", "future_discount"),
)


class RelabellingConfig(StateGoalsConfig):
    discount: Discount = 0.99
    target_rate: Share = 0.05  # a value travels about this many steps an update
    next_share: Share = 0.2
    random_share: Share = 0.375
    future_discount: Discount = 0.99


class Relabelling(StateGoals):
    config: RelabellingConfig

    def transitions(self, data: Sampler, rows: Tensor) -> Batch:
        config, next_state = self.config, data.states[rows + 1]
        is_next = torch.rand(rows.shape, device=rows.device) < config.next_share
        others = data.goal_rows(rows, config.future_discount, config.random_share)
        goal = data.states[torch.where(is_next, rows + 1, others)]
        goes_on = (goal != next_state).any(dim=-1).float()
        return {
            "state": data.states[rows],
            "action": data.actions[rows],
            "next_state": next_state,
            "goal": goal,
            "reward": -goes_on,
            "goes_on": goes_on,
        }

    def inputs(self, batch: Batch) -> tuple[Tensor, ...]:
        """The features of the states, of the next states and of the goals."""
        features: Tensor = self.features(torch.cat([batch["state"], batch["next_state"], batch["goal"]]))
        return features.chunk(3)

    def backup(self, batch: Batch, next_value: Tensor) -> Tensor:
        """r + γ V(s′), for values of [batch] or [members, batch]."""
        return batch["reward"] + self.config.discount * batch["goes_on"] * next_value

    def steps_of(self, value: Tensor) -> Tensor:
        """The d for which -(1 + γ + ... + γ^(d-1)) is this value.

        No d has a value of -1 / (1 - γ) or less, so from close to there it goes on in a straight line.
        """
        left, least = 1 + (1 - self.config.discount) * value, 0.01  # γ^d
        log_left = left.clamp(min=least).log() - (least - left).relu() / least
        return log_left / math.log(self.config.discount)

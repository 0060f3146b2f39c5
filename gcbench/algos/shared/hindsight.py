"""Relabelled multi-step transitions, and values that stand for distances: what the Q-learners share.

The reward is 1 on reaching the goal, which ends the episode, so the value of a goal that is d steps
away is discount^d. Networks give that value's logit and are fitted by cross-entropy, which keeps far
goals apart where a squared error would round them all to zero.
"""

import math

import torch
from pydantic import NonNegativeFloat, PositiveInt
from torch import Tensor
from torch.nn.functional import softplus

from gcbench.api import Batch, Discount, Sampler, Shape, Share
from gcbench.nets.mlp import NetworkConfig


class HindsightConfig(NetworkConfig):
    discount: Discount = 0.99
    span: PositiveInt = 16  # steps a backup covers, under their mean action; the papers' is 1
    tolerance: NonNegativeFloat = 6  # strides within which a goal counts as reached
    relabel: bool = True  # else a step keeps the goal that its collector pursued
    future_discount: Discount = 0.99
    random_share: Share = 0.5
    evenness: Share = 0.5
    target_rate: Share = 0.05


def draw_transitions(data: Sampler, shape: Shape, config: HindsightConfig) -> Batch:
    """Transitions whose backup is `reward + carry * value(later_state, goal)`."""
    rows = data.rows(shape, room=config.span, evenness=config.evenness)
    window = data.window(rows, config.span + 1)
    goal_rows = data.goal_rows(rows, config.future_discount, config.random_share, config.evenness)
    goal = data.achieved[goal_rows] if config.relabel else data.pursued[rows]
    reached, first_step = data.is_near(window, goal[..., None, :], config.tolerance).max(dim=-1)
    return {
        "state": data.states[rows],
        "action": data.actions[window[..., :-1]].mean(dim=-2),
        "later_state": data.states[rows + config.span],
        "goal": goal,
        "reward": reached * config.discount**first_step,
        "carry": ~reached * config.discount**config.span,
    }


def backup(batch: Batch, later_logit: Tensor) -> Tensor:
    return torch.addcmul(batch["reward"], batch["carry"], later_logit.sigmoid())


def steps_of(logit: Tensor, discount: float) -> Tensor:
    """The d for which discount^d is this value."""
    return softplus(-logit) / -math.log(discount)


def logit_of(steps: Tensor, discount: float) -> Tensor:
    """The inverse of `steps_of`. A hundredth of a step keeps it finite at the goal."""
    log_value = (steps + 0.01) * math.log(discount)
    return log_value - torch.log(-log_value.expm1())

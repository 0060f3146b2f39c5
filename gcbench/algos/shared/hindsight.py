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

from gcbench.algos.shared.departures import EVENNESS, FOURIER_FEATURES, OFFSET_INPUT
from gcbench.api import Batch, Departure, Discount, Sampler, Shape, Share
from gcbench.nets.mlp import NetworkConfig

GOALS = Departure(
    "goals in place of the task's reward",
    "A goal is a random one ({random_share} of the time) or a later one; with `relabel=false`, the "
    "collector's own. Coming within {tolerance} strides of it earns 1 and ends the episode, and a sigmoid "
    "keeps values below 1. An actor minimises the steps that a value stands for",
    "The task's own reward, and plain values",
    tuned_by=("random_share", "future_discount", "tolerance"),
)
BACKUP_DEPARTURES = (
    Departure(
        "{span}-step backups",
        "A backup covers {span} steps, under their mean action",
        "One step",
        undone_by={"span": 1},
    ),
    Departure(
        "cross-entropy", "Values are fitted by cross-entropy", "A squared error", {"squared_error": True}
    ),
    OFFSET_INPUT,
    FOURIER_FEATURES,
    EVENNESS,
)
HINDSIGHT_DEPARTURES = (GOALS, *BACKUP_DEPARTURES)  # from a paper that has no goals


class HindsightConfig(NetworkConfig):
    discount: Discount = 0.99
    span: PositiveInt = 16  # steps a backup covers, under their mean action
    tolerance: NonNegativeFloat = 6  # strides within which a goal counts as reached; exact without a geometry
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
    # Whether any of the window's states reaches the goal, and after how many steps the first does.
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

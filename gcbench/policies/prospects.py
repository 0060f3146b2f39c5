"""How good a predicted state is: what the rollout policy and the planners all minimise."""

from typing import NamedTuple

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor

from gcbench.api import Learner, Settings
from gcbench.models.world import World


class ProspectConfig(Settings):
    near: PositiveFloat = 25  # steps; from twice this distance down to it, the critic gives way
    braking: NonNegativeFloat = 2  # near the goal, a stride of speed costs as much as this many of distance


class Teachers(NamedTuple):
    """The trained parts that a policy uses. As a tuple, torch does not count them among its weights."""

    critic: Learner
    world: World


def steps_left(critic: Learner, state: Tensor, move: Tensor, goal: Tensor, config: ProspectConfig) -> Tensor:
    """The critic's distance from a state, which the last step has moved by `move` in goal space.

    Critics are flat near a goal, and the data never stops at one: there, straight lines take over.
    """
    offset = (critic.task.achieved(state) - goal).norm(dim=1) / critic.task.stride
    speed = move.norm(dim=1) / critic.task.stride
    distance = critic.distance(state, goal)
    farness = (distance.detach() / config.near - 1).clamp(0, 1)
    return torch.lerp(offset + config.braking * speed, distance, farness)

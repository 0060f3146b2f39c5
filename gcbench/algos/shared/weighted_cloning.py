"""gcbench's way to an actor for QRL, which needs no latent model."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from gcbench.api import Batch
from gcbench.nets.actor import Actor

MOST_LOG_WEIGHT = 3.0  # so that a few rows cannot take over a batch


def weighted_cloning(
    actor: Actor, critics: Iterable[tuple[Any, Tensor]], batch: Batch, temperature: float
) -> Tensor:
    """Copy the data's actions, with more weight on those that brought the goal nearer.

    Half of the goals are from a row's own future, and half are other rows' later states.
    Each critic comes with its latents of the batch's states and then of its later states.
    """
    state, (rows, goal_size) = batch["state"], batch["future_goal"].shape
    goal = torch.cat([batch["future_goal"][: rows // 2], batch["later_state"][: -(rows // 2), :goal_size]])
    with torch.no_grad():
        distances = [  # encoding no states gives the goals' latents alone
            critic(latents[: 2 * rows], critic.encode(state[:0], goal).repeat(2, 1))
            for critic, latents in critics
        ]
        before, after = torch.stack(distances).amax(dim=0).chunk(2)
        weight = (temperature * (before - after) / batch["steps"]).clamp(max=MOST_LOG_WEIGHT).softmax(dim=0)
    loss: Tensor = weight @ (actor(state, goal) - batch["action"]).square().sum(dim=1)
    return loss

"""gcbench's way to an actor for QRL, which needs no latent model."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

from gcbench.api import Batch
from gcbench.nets.actor import Actor

MOST_LOG_WEIGHT = 3.0


def weighted_cloning(
    actor: Actor, critics: Iterable[tuple[Any, Tensor]], batch: Batch, temperature: float
) -> Tensor:
    """Copy each action, the more the nearer it brought a goal: a future one or a random one, half and half.

    Each critic comes with its latents of the batch's states and then of its later states.
    """
    state, (rows, goal_size) = batch["state"], batch["future_goal"].shape
    goal = torch.cat([batch["future_goal"][: rows // 2], batch["later_state"][: -(rows // 2), :goal_size]])
    with torch.no_grad():
        distances = [
            critic(latents[: 2 * rows], critic.encode(state[:0], goal).repeat(2, 1))
            for critic, latents in critics
        ]
        before, after = torch.stack(distances).amax(dim=0).chunk(2)
        weight = (temperature * (before - after) / batch["steps"]).clamp(max=MOST_LOG_WEIGHT).softmax(dim=0)
    loss: Tensor = weight @ (actor(state, goal) - batch["action"]).square().sum(dim=1)
    return loss

"""A learner as a policy on arrays."""

import numpy as np
import torch
from numpy.typing import NDArray

from gcbench.api import Learner
from gcbench.policies.planner import Planner
from gcbench.tasks.rollouts import Floats, Policy


def as_policy(learner: Learner) -> Policy:
    """For one batch of episodes, since a planner remembers their plans."""
    can_infer = not isinstance(learner, Planner)  # which may take gradients
    choose = learner.pilot() if isinstance(learner, Planner) else learner.act

    def act(states: Floats, goals: Floats) -> NDArray[np.floating]:
        with torch.inference_mode(can_infer), torch.no_grad():
            actions = choose(torch.as_tensor(states).float(), torch.as_tensor(goals).float())
        if actions.shape != (expected := (len(states), learner.task.action_size)):
            raise ValueError(f"act gave shape {tuple(actions.shape)}, not {expected}")
        return actions.numpy()

    return act

"""A policy, or a learner's own actor, at the controls of one batch of episodes."""

from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from gcbench.api import Learner, Part, Policy


class Acting:
    """It works on arrays, and holds the policy's memory from the first step on."""

    def __init__(self, part: Part) -> None:
        self.part, self.has_started, self.has_memory = part, False, False
        self.memory: Any = None

    def __call__(self, states: NDArray[np.floating], goals: NDArray[np.floating]) -> NDArray[np.floating]:
        # Copies, since a policy may keep them or write to them.
        part, given = self.part, [torch.tensor(each, dtype=torch.float32) for each in (states, goals)]
        # A policy may turn gradients back on, which inference mode would forbid.
        with torch.inference_mode(not isinstance(part, Policy)), torch.no_grad():
            if isinstance(part, Policy):
                memory = self.memory if self.has_started else part.start(*given)
                actions, self.memory = _pair(part.step(memory, *given))
                self.has_started = True
                self.has_memory |= memory is not None or self.memory is not None
            else:
                assert isinstance(part, Learner)
                actions = part.act(*given)
        if actions.shape != (expected := (len(states), part.task.action_size)):
            method = "step" if isinstance(part, Policy) else "act"
            raise ValueError(f"{method} gave shape {tuple(actions.shape)}, not {expected}")
        return actions.numpy(force=True)


def _pair(result: Any) -> tuple[torch.Tensor, Any]:
    if not (isinstance(result, tuple) and len(result) == 2 and isinstance(result[0], torch.Tensor)):
        raise ValueError("step must return a tensor of actions, and the next memory")
    return result

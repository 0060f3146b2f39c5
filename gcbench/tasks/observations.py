"""Between Gymnasium's goal dictionaries and gcbench's states, which begin with the goal that they achieve."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from gcbench.tasks.rollouts import Floats

type Observation = dict[str, Floats]
KEYS = ("achieved_goal", "observation", "desired_goal")


def states_and_goals(
    observation: Mapping[str, NDArray[np.floating]], other_columns: tuple[int, ...]
) -> tuple[Floats, Floats]:
    achieved, observed, goals = (np.atleast_2d(observation[key]).astype(float) for key in KEYS)
    return np.hstack([achieved, observed[:, list(other_columns)]]), goals


def observation_of(states: Floats, goals: Floats, state_columns: tuple[int, ...] | None) -> Observation:
    """The inverse, in arrays of its own."""
    observed = states if state_columns is None else states[:, list(state_columns)]
    return {
        key: each.copy()
        for key, each in zip(KEYS, (states[:, : goals.shape[1]], observed, goals), strict=True)
    }

"""Experience as flat arrays: the form that every dataset is brought into."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Walks:
    """Unbroken walks, end to end. A walk runs through truncations and stops at a real reset.

    Rewards are left out: methods relabel from what was achieved.
    """

    states: NDArray[np.float32]  # [rows, state]: the achieved goal, then the observation's other columns
    actions: NDArray[np.float32]  # [rows, action] in [-1, 1], taken from that row; zero on a walk's last row
    last: NDArray[np.int64]  # [rows]: the last row of the walk that each row is in
    goal_size: int
    other_columns: tuple[int, ...]  # of the observation: those that do not repeat the achieved goal
    costs: NDArray[np.float32] | None = None  # [rows]: of the step from that row, unless all cost 1
    read_pursued: Callable[[], NDArray[np.float32]] | None = None  # [rows, goal]; few methods ask


@dataclass(frozen=True)
class Recording:
    """One collector's steps, cut into episodes as Minari stores them."""

    observations: NDArray[np.float64]  # [steps, observation], before each step
    next_observations: NDArray[np.float64]  # [steps, observation]
    goals: NDArray[np.float64]  # [steps, goal], pursued at each step
    actions: NDArray[np.float32]  # [steps, action]
    rewards: NDArray[np.float64]  # [steps]
    truncations: NDArray[np.bool_]  # [steps]; true on an episode's last step, unless it terminates
    terminations: NDArray[np.bool_] | None = None


@dataclass(frozen=True)
class Description:
    """What a generated dataset says of itself."""

    make_environment: Callable[..., Any]  # takes the settings below, and gives a Gymnasium environment
    requirement: str  # the package that has the environment
    env_kwargs: dict[str, Any]
    eval_env_kwargs: dict[str, Any]
    horizon: int  # of evaluation
    references: tuple[float, float] | None
    summary: str

"""Episodes in Gymnasium's environments, stepped side by side."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import SyncVectorEnv
from numpy.typing import NDArray

from gcbench.tasks.observations import states_and_goals
from gcbench.tasks.rollouts import Floats, Step

SUCCESS_KEYS = ("success", "is_success")


class OneEpisode(gymnasium.Wrapper[Any, Any, Any, Any]):
    """Once its episode ends it stays as it was and earns nothing, while the others of its batch go on."""

    last: Any  # observation
    is_over = at_goal = reports_success = False

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, dict[str, Any]]:
        if self.is_over:
            return self.last, 0.0, False, False, {}
        self.last, reward, terminated, truncated, info = self.env.step(action)
        self.is_over = terminated or truncated
        reported = [info[key] for key in SUCCESS_KEYS if key in info]  # some report it on the last step alone
        self.at_goal, self.reports_success = (
            bool(reported and reported[0]),
            self.reports_success or bool(reported),
        )
        return self.last, reward, False, False, {}


class GymEpisodes:
    def __init__(self, environments: Sequence[Any], seeds: list[int], other_columns: tuple[int, ...]) -> None:
        self.environments, self.other_columns = environments, other_columns
        self.batch: Any = SyncVectorEnv([partial(OneEpisode, each) for each in environments], copy=False)
        self.observation = self.batch.reset(seed=[*seeds])[0]

    def reset(self) -> tuple[Floats, Floats]:
        return states_and_goals(self.observation, self.other_columns)

    def step(self, actions: NDArray[np.floating], hold: int = 1) -> Step:
        space = self.batch.single_action_space
        scaled = (space.high + space.low) / 2 + (space.high - space.low) / 2 * actions.clip(-1, 1)
        taken = np.zeros(len(actions), np.int64)
        for _ in range(hold):
            taken += [not each.is_over for each in self.batch.envs]
            self.observation, rewards, *_ = self.batch.step(scaled)
        return Step(*self.reset(), rewards, np.array([each.at_goal for each in self.batch.envs]), taken)


def episode_seeds(seed: int, numbers: range, repeats: int = 1) -> list[int]:
    return [seed * 10**7 + number for number in numbers for _ in range(repeats)]

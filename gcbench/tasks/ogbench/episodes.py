"""OGBench's evaluation. Episode n has task n mod 5, so that any number of them is spread evenly."""

from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.tasks.ogbench.crowd import Crowd
from gcbench.tasks.ogbench.names import TASKS, Arena
from gcbench.tasks.ogbench.package import drawing_from, make, reset, stream_of
from gcbench.tasks.ogbench.tuning import tuning_task
from gcbench.tasks.problem import Split
from gcbench.tasks.rollouts import EPISODE_SEEDS, Floats, Pilot, Rollouts


class Episodes(ABC):
    """Some of a split's episodes, side by side. Each ends at its first success."""

    def __init__(self, arena: Arena, split: Split, numbers: range, environments: list[Any]) -> None:
        seeds = [EPISODE_SEEDS[split] * 10**7 + number for number in numbers]
        self.environments, self.streams = environments, [stream_of(seed) for seed in seeds]
        self.states, self.goals = np.empty((2, len(numbers), arena.observation_size))
        for i, (number, seed) in enumerate(zip(numbers, seeds, strict=True)):
            task: dict[str, Any] = (
                {"task_info": tuning_task(arena, seed)}
                if split == "tune"
                else {"task_id": number % TASKS + 1}
            )
            with drawing_from(self.streams[i]):
                self.states[i], info = reset(environments[i], seed, task)
            self.goals[i] = info["goal"]

    @abstractmethod
    def advance(self, running: NDArray[np.int64], actions: Floats) -> NDArray[np.bool_]:
        """Step these episodes, and say which have succeeded."""

    def play(self, pilot: Pilot, horizon: int) -> Rollouts:
        count = len(self.states)
        paths, at_goal = np.empty((count, horizon + 1, 2), np.float32), np.zeros((count, horizon), bool)
        paths[:], running = self.states[:, None, :2], np.arange(count)
        for t in range(horizon):
            actions = np.asarray(pilot(self.states.copy(), self.goals), float)[running]
            if not np.isfinite(actions).all():  # MuJoCo would carry on with them, silently
                raise FloatingPointError(f"the policy gave an action that is not a number, at step {t}")
            succeeded = self.advance(running, actions.clip(-1, 1))
            paths[running, t + 1] = self.states[running, :2]
            done, running = running[succeeded], running[~succeeded]
            at_goal[done, t:], paths[done, t + 1 :] = True, self.states[done, None, :2]
            if not len(running):
                break
        return Rollouts(self.goals, paths, at_goal[:, -1].astype(float), at_goal)


class OwnEpisodes(Episodes):
    """Each in one of the package's environments, which also judges it."""

    def __init__(self, arena: Arena, split: Split, numbers: range) -> None:
        super().__init__(arena, split, numbers, _environments(arena, len(numbers)))

    def advance(self, running: NDArray[np.int64], actions: Floats) -> NDArray[np.bool_]:
        succeeded = []
        for i, action in zip(running, actions, strict=True):
            with drawing_from(self.streams[i]):
                self.states[i], *_, info = self.environments[i].step(action)
            succeeded.append(info["success"])
        return np.array(succeeded, bool)


class CrowdEpisodes(Episodes):
    """The same episodes of a point or an ant, sooner."""

    def __init__(self, arena: Arena, split: Split, numbers: range) -> None:
        super().__init__(arena, split, numbers, _environments(arena, 1) * len(numbers))
        self.crowd = Crowd(
            arena, self.states, lambda i, exits: np.random.RandomState(self.streams[i]).randint(exits)
        )

    def advance(self, running: NDArray[np.int64], actions: Floats) -> NDArray[np.bool_]:
        self.states[running] = self.crowd.step(running, actions)
        gaps = np.linalg.norm(self.states[running, :2] - self.goals[running, :2], axis=1)
        return np.asarray(gaps <= self.crowd.maze.goal_radius)


def _environments(arena: Arena, count: int) -> list[Any]:
    pool = _pool(arena)
    pool += [make(arena) for _ in range(count - len(pool))]
    return pool[:count]


@lru_cache(maxsize=1)  # building an arm takes a second, and keeping one 80 MB
def _pool(arena: Arena) -> list[Any]:
    return []

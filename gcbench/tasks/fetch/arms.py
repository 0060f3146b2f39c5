"""Gymnasium-Robotics' Fetch arm: reach a point in the air, push a block, or strike a puck across a table."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from gcbench.api import Task
from gcbench.tasks.environment import Environment, Symmetry
from gcbench.tasks.gym.building import make_registered
from gcbench.tasks.gym.episodes import GymEpisodes, episode_seeds
from gcbench.tasks.rollouts import Episodes


@dataclass(frozen=True)
class FetchReach(Environment):
    name = "FetchReach-v4"
    radius = 0.05
    horizon = 50
    episode_seconds = 0.12
    at_once = 20  # each is a MuJoCo model of tens of megabytes
    other_columns = tuple(range(3, 10))

    @property
    def task(self) -> Task:
        """Centred on the arm's first pose, which never changes. Goals lie within 0.15 of it."""
        first_state = self.episodes(0, range(1)).reset()[0][0].round(2)
        return Task.with_scales(first_state.tolist(), [0.1] * 10, goal_size=3, action_size=4, stride=0.02)

    def episodes(self, seed: int, numbers: range, repeats: int = 1) -> Episodes:
        return self.arms(seed, numbers, repeats)

    def arms(self, seed: int, numbers: range, repeats: int = 1) -> GymEpisodes:
        seeds = episode_seeds(seed, numbers, repeats)
        return GymEpisodes([robot(self.name, slot) for slot in range(len(seeds))], seeds, self.other_columns)


@dataclass(frozen=True)
class FetchPush(FetchReach):
    name = "FetchPush-v4"
    other_columns = (*range(6, 9), *range(3), *range(9, 25))  # first the offset from the gripper
    state_columns = (*range(6, 9), *range(6), *range(9, 25))

    @property
    def task(self) -> Task:
        """Centred on the gripper's first place, around which the object starts."""
        gripper = robot(self.name, 0).initial_gripper_xpos.round(2).tolist()
        # The object's place and offset; the gripper; fingers; the object's turn, speed and spin; speeds.
        scales = np.repeat([0.1, 0.05, 0.2, 1, 2, 0.05, 0.3, 0.05, 1], [3, 3, 3, 2, 3, 3, 3, 3, 2]).tolist()
        return Task.with_scales(
            [*gripper, 0, 0, 0, *gripper, *[0] * 16], scales, goal_size=3, action_size=4, stride=0.02
        )

    @property
    def symmetries(self) -> list[Symmetry]:
        """The table's two axes. They hold away from its edges, and within the arm's reach."""
        x, y, _ = robot(self.name, 0).initial_gripper_xpos
        return [
            Symmetry(x, 0.1, places=(0, 6), reversed=(3, 12, 13, 14, 18, 19, 20), action=0),
            Symmetry(y, 0.1, places=(1, 7), reversed=(4, 11, 13, 15, 17, 19, 21), action=1),
        ]


@dataclass(frozen=True)
class FetchSlide(FetchPush):
    name = "FetchSlide-v4"

    @property
    def symmetries(self) -> list[Symmetry]:
        """Along the table, the arm's reach is the point of the task."""
        return super().symmetries[1:]


@cache
def robot(name: str, slot: int | str) -> Any:
    return make_registered(name).unwrapped

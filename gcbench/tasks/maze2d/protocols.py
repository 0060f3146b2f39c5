"""Where a maze's evaluation episodes start, and what they aim for."""

from dataclasses import dataclass

import numpy as np

from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.rollouts import Floats

# D4RL's starts and goals sit 0.2 towards the next row and the next column.
D4RL_OFFSET = (0.2, -0.2)


@dataclass(frozen=True)
class Placement:
    radius: float
    single_goal: bool
    start_noise: float  # uniform, on each axis
    goal_noise: float
    velocity_noise: float = 0.0  # a standard deviation
    offset: tuple[float, float] = (0.0, 0.0)
    may_start_at_goal: bool = False
    rows: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # that starts and that goals are confined to

    def draw(self, maze: Maze, count: int, seed: int) -> tuple[Floats, Floats]:
        """First states and goals. A longer draw begins with the episodes of a shorter one."""
        uniform = np.random.default_rng([seed, 0]).random((count, 6))
        velocities = np.random.default_rng([seed, 1]).normal(0, self.velocity_noise, (count, 2))
        squares = maze.free_squares
        goal = (uniform[:, 0] * len(squares)).astype(int)
        if self.single_goal:
            goal[:] = np.flatnonzero((squares == maze.goal_square).all(axis=1))[0]
        if self.rows:
            starts_among, goals_among = (np.flatnonzero(np.isin(squares[:, 0], rows)) for rows in self.rows)
            goal = goals_among[(uniform[:, 0] * len(goals_among)).astype(int)]
            start = starts_among[(uniform[:, 1] * len(starts_among)).astype(int)]
        elif self.may_start_at_goal:
            start = (uniform[:, 1] * len(squares)).astype(int)
        else:
            start = (goal + 1 + (uniform[:, 1] * (len(squares) - 1)).astype(int)) % len(squares)
        positions = maze.centre(squares) + self.offset
        starts = positions[start] + self.start_noise * (2 * uniform[:, 2:4] - 1)
        goals = positions[goal] + self.goal_noise * (2 * uniform[:, 4:6] - 1)
        return np.hstack([starts, velocities]), goals


def _d4rl(single_goal: bool, goal_noise: float) -> Placement:
    return Placement(0.5, single_goal, 0.1, goal_noise, 0.1, D4RL_OFFSET, may_start_at_goal=True)


def _minari(single_goal: bool) -> Placement:
    return Placement(0.45, single_goal, start_noise=0.25, goal_noise=0.25)


PLACEMENTS = {
    "minari": _minari(single_goal=True),
    "d4rl": _d4rl(single_goal=True, goal_noise=0.0),
    "d4rl-multi": _d4rl(single_goal=False, goal_noise=0.1),
    "single-goal": _minari(single_goal=True),
    "multi-goal": _minari(single_goal=False),
}

"""The maze kernel, against Gymnasium's PointMaze."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.typing import NDArray

from benchmarks.effort import Effort, small_and_large
from benchmarks.mazes import SMALL_AND_LARGE, gymnasium_maze
from benchmarks.table import Row, Table, speed_up
from benchmarks.timing import typical_seconds
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import step_all
from gcbench.tasks.maze2d.protocols import PLACEMENTS

TARGET = 300
STEPS = 300


def tables(effort: Effort) -> Iterator[Table]:
    yield Table(
        "Simulator",
        f"The time per ball and step, over {STEPS} steps of random actions. The kernel is called once a step "
        "for all the balls. The baseline is `step` of an unwrapped PointMaze, which also gives a reward.",
        [row for maze in SMALL_AND_LARGE for row in _rows(maze, effort)],
    )


def gymnasium_step_seconds(maze: Maze, effort: Effort) -> float:
    environment, actions = gymnasium_maze(maze), _random_actions(1)[:, 0]
    return typical_seconds(lambda: [environment.step(action) for action in actions], effort.seconds) / STEPS


def _rows(maze: Maze, effort: Effort) -> Iterator[Row]:
    baseline = gymnasium_step_seconds(maze, effort)
    for balls in small_and_large(100):
        states, _ = PLACEMENTS["multi-goal"].draw(maze, balls, seed=0)
        seconds = typical_seconds(partial(_roll, maze, states, _random_actions(balls)), effort.seconds)
        labels = {"Free squares": str(len(maze.free_squares)), "Balls": f"{balls:,}"}
        yield labels | speed_up(seconds / (STEPS * balls), baseline, TARGET)


def _random_actions(balls: int) -> NDArray[np.float32]:
    return np.random.default_rng(0).uniform(-1, 1, (STEPS, balls, 2)).astype(np.float32)


def _roll(maze: Maze, states: NDArray[np.float64], actions: NDArray[np.float32]) -> None:
    for step_actions in actions:
        states = step_all(maze.walls, states, step_actions, 1)

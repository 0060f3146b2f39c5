"""A maze's diagnostics: the data's coverage, and the critic beside the oracle's cost-to-go."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gcbench.results.records import ProtocolSpec
from gcbench.tasks.inspector import Distance, Inspection, Inspector, accuracy_of, sample_paths
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.rows.oracle import MAX_FREE_SQUARES, Resolution, Solution, solution_for
from gcbench.tasks.rollouts import Floats, Scored

PIXELS_PER_SQUARE = 8
ACCURACY_STATES = 5_000


class MazeInspector(Inspector):
    def inspect(
        self, problem: MazeProblem, protocol: ProtocolSpec, scored: Scored, critic: Distance | None
    ) -> Inspection:
        paths = sample_paths(problem, scored)
        assert paths
        trace = replace(paths, coverage=_coverage(problem))
        if critic is None or (truth := _truth(problem)) is None:
            return Inspection(trace)
        goal, states = np.array(truth.goal), problem.walks().states
        states = states[np.random.default_rng(0).integers(len(states), size=ACCURACY_STATES)]
        trace = replace(
            trace,
            map_goal=problem.maze.to_drawing(goal),
            learned_steps=_map_at_rest(problem, lambda states: critic(states, goal)),
            true_steps=_map_at_rest(problem, truth.cost),
        )
        return Inspection(trace, accuracy_of(critic(states, goal), truth.cost(states)))


def _truth(problem: MazeProblem) -> Solution | None:
    """The solution for G, or for the last free square of a maze without one."""
    maze = problem.maze
    if len(maze.free_squares) > MAX_FREE_SQUARES:
        return None
    row, column = maze.goal_square or maze.free_squares[-1].tolist()
    return solution_for(maze, (row, column), PLACEMENTS["single-goal"], Resolution())


def _map_at_rest(problem: MazeProblem, steps_from: Callable[[Floats], Floats]) -> NDArray[np.float32]:
    free = _free_pixels(problem)
    positions = problem.maze.from_drawing((np.argwhere(free)[:, ::-1] + 0.5) / PIXELS_PER_SQUARE)
    image = np.full(free.shape, np.nan, np.float32)
    image[free] = steps_from(np.hstack([positions, np.zeros_like(positions)]))
    return image


@lru_cache
def _coverage(problem: MazeProblem) -> NDArray[np.float32]:
    free, (height, width) = _free_pixels(problem), problem.maze.walls.shape
    right, down = problem.maze.to_drawing(problem.walks().states[:, :2]).T
    counts = np.histogram2d(down, right, free.shape, [(0, height), (0, width)])[0]
    return np.where(free, counts / counts.sum(), np.nan).astype(np.float32)


def _free_pixels(problem: MazeProblem) -> NDArray[np.bool_]:
    return ~problem.maze.walls.repeat(PIXELS_PER_SQUARE, 0).repeat(PIXELS_PER_SQUARE, 1)

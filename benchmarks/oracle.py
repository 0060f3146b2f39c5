"""Solving a maze for one goal, against plain value iteration."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks.effort import Effort
from benchmarks.mazes import SMALL_AND_LARGE
from benchmarks.table import Table, duration, growth, speed_up
from benchmarks.timing import measure_once
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.rows import bellman
from gcbench.tasks.maze2d.rows.oracle import TOLERANCE, Resolution, Solution, solution_for

COARSE = Resolution(velocities=5)


def tables(effort: Effort) -> Iterator[Table]:
    _solution(SMALL_AND_LARGE[0], COARSE).solve()  # loads the kernels
    small, large = (_solution(maze, COARSE if effort.quick else Resolution()) for maze in SMALL_AND_LARGE)
    usage, large_usage = measure_once(small.solve), measure_once(large.solve)
    baseline = measure_once(partial(_iterate_plainly, small))
    yield Table(
        "Oracle",
        "One solve of a single winding corridor, so the longest route grows with the area. The baseline uses "
        "the same compiled backups and tolerance, but starts from zero and sweeps all rows, not ring by ring "
        "from the goal. It is left out on the large maze, to keep the run short.",
        [
            _size(small) | speed_up(usage.seconds, baseline.seconds) | growth(usage, usage),
            _size(large) | {"gcbench": duration(large_usage.seconds)} | growth(large_usage, usage),
        ],
    )


def _solution(maze: Maze, resolution: Resolution) -> Solution:
    return solution_for(maze, maze.goal_square, PLACEMENTS["single-goal"], resolution)


def _size(solution: Solution) -> dict[str, str]:
    states = len(solution.grid.positions) * solution.grid.velocities**2
    return {"Free squares": str(len(solution.maze.free_squares)), "Grid states": f"{states:,}"}


def _iterate_plainly(solution: Solution) -> None:
    grid = solution.grid
    values = np.zeros((len(grid.positions), grid.velocities, grid.velocities), np.float32)
    table = bellman.tabulate(grid, solution.goal, solution.radius)
    while bellman.sweep(grid, values, table, np.arange(len(values))) > TOLERANCE:
        pass

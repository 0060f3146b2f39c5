"""Why a maze's score is what it is: sample paths, the data's coverage, and the critic beside the truth."""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache

import numpy as np
import torch
from numpy.typing import NDArray

from gcbench.api import Learner
from gcbench.results.records import ValueAccuracy
from gcbench.results.traces import Trace
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.oracle import MAX_FREE_CELLS, Resolution, Solution, solution_for
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.problem import Problem
from gcbench.tasks.rollouts import Floats, Rollouts

PATHS = 24
FAILED_PATHS = 8
FRAMES = 200
PIXELS_PER_CELL = 8
ACCURACY_STATES = 5_000
NEAR_GOAL = 10  # steps; any nearer, and the radius that a critic never sees would dominate its error


def trace_of(problem: Problem, maze: Maze, rollouts: Rollouts, critic: Learner | None) -> Trace:
    reached = np.asarray(rollouts.at_goal.any(axis=1))
    shown = list(dict.fromkeys([*np.flatnonzero(~reached)[:FAILED_PATHS], *range(len(reached))]))[:PATHS]
    paths = rollouts.paths[shown, :: max(1, problem.horizon // FRAMES)]
    trace = Trace(
        paths=maze.to_drawing(paths).astype(np.float16),
        goals=maze.to_drawing(rollouts.goals[shown]),
        reached=reached[shown],
        fences=np.array(problem.environment.fences, float) if problem.environment else None,
        coverage=_coverage(problem) if isinstance(problem, MazeProblem) else None,
    )
    if critic is None or not isinstance(problem, MazeProblem) or (truth := _truth(problem)) is None:
        return trace
    return replace(
        trace,
        map_goal=maze.to_drawing(np.array(truth.goal)),
        learned_steps=_map_at_rest(
            problem, lambda states: learned_steps(critic, states, np.array(truth.goal))
        ),
        true_steps=_map_at_rest(problem, truth.cost),
    )


def value_accuracy(problem: MazeProblem, critic: Learner) -> ValueAccuracy | None:
    if (truth := _truth(problem)) is None:
        return None
    states = problem.walks().states
    states = states[np.random.default_rng(0).integers(len(states), size=ACCURACY_STATES)]
    return accuracy_of(learned_steps(critic, states, np.array(truth.goal)), truth.cost(states))


def accuracy_of(learned: NDArray[np.floating], true: Floats) -> ValueAccuracy | None:
    from scipy.stats import rankdata

    if not (far := true >= NEAR_GOAL).any():
        return None
    return ValueAccuracy(
        rank_correlation=np.corrcoef(rankdata(true), rankdata(learned))[0, 1] if np.ptp(learned) else 0,
        relative_error=np.median(abs(learned[far] - true[far]) / true[far]),
    )


def _truth(problem: MazeProblem) -> Solution | None:
    """The solution for G, or for the last free cell of a maze without one."""
    maze = problem.maze
    if len(maze.free_cells) > MAX_FREE_CELLS:
        return None
    row, column = maze.goal_cell or maze.free_cells[-1].tolist()
    return solution_for(maze, (row, column), PLACEMENTS["single-goal"], Resolution())


@torch.no_grad()
def learned_steps(critic: Learner, states: NDArray[np.floating], goal: Floats) -> Floats:
    """To one goal, or to one for each state."""
    goals = torch.tensor(goal).float().expand(len(states), -1)
    return critic.distance(torch.tensor(states).float(), goals).double().numpy()


def _map_at_rest(problem: MazeProblem, steps_from: Callable[[Floats], Floats]) -> NDArray[np.float32]:
    free = _free_pixels(problem)
    positions = problem.maze.from_drawing((np.argwhere(free)[:, ::-1] + 0.5) / PIXELS_PER_CELL)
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
    return ~problem.maze.walls.repeat(PIXELS_PER_CELL, 0).repeat(PIXELS_PER_CELL, 1)

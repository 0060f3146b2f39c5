"""What a maze's figures are drawn from: paths, the data's coverage, and a critic's distances."""

import numpy as np
from numpy.typing import NDArray

from gcbench.results.records import ProtocolSpec
from gcbench.results.traces import Trace
from gcbench.tasks.inspector import FAILED_PATHS, FRAMES, PATHS, Distance, Inspection, Inspector
from gcbench.tasks.ogbench.maze import Maze, maze_of
from gcbench.tasks.ogbench.problem import OGBenchProblem
from gcbench.tasks.rollouts import Floats, Rollouts, Scored

PIXELS_PER_SQUARE = 8


class MazeInspector(Inspector):
    def inspect(
        self, problem: OGBenchProblem, protocol: ProtocolSpec, scored: Scored, critic: Distance | None
    ) -> Inspection:
        assert isinstance(scored, Rollouts)
        maze, reached, goal = maze_of(problem.arena), scored.at_goal[:, -1], scored.goals[0]
        shown = list(dict.fromkeys([*np.flatnonzero(~reached)[:FAILED_PATHS], *range(len(reached))]))[:PATHS]
        paths = scored.paths[shown, :: max(1, problem.horizon // FRAMES)]
        trace = Trace(
            paths=maze.to_drawing(paths).astype(np.float16),
            goals=maze.to_drawing(scored.goals[shown, :2]),
            reached=reached[shown],
            coverage=_coverage(maze, problem.walks().states[:, :2]),
            map_goal=maze.to_drawing(goal[:2]) if critic else None,
            learned_steps=_steps_to(goal, maze, critic) if critic else None,
        )
        return Inspection(trace)


def _coverage(maze: Maze, positions: NDArray[np.float32]) -> NDArray[np.float32]:
    free, (height, width) = _free_pixels(maze), maze.walls.shape
    right, down = maze.to_drawing(positions).T
    counts = np.histogram2d(down, right, free.shape, [(0, height), (0, width)])[0]
    return np.where(free, counts / counts.sum(), np.nan).astype(np.float32)


def _steps_to(goal: Floats, maze: Maze, critic: Distance) -> NDArray[np.float32]:
    """From every pixel, for a body in the goal's own pose."""
    free = _free_pixels(maze)
    states = np.tile(goal, (int(free.sum()), 1))
    states[:, :2] = maze.from_drawing((np.argwhere(free)[:, ::-1] + 0.5) / PIXELS_PER_SQUARE)
    image = np.full(free.shape, np.nan, np.float32)
    image[free] = critic(states, goal)
    return image


def _free_pixels(maze: Maze) -> NDArray[np.bool_]:
    return ~maze.walls.repeat(PIXELS_PER_SQUARE, 0).repeat(PIXELS_PER_SQUARE, 1)

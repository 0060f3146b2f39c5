"""A maze as a simulator."""

from dataclasses import dataclass

from gcbench.api import Task
from gcbench.tasks.environment import Environment
from gcbench.tasks.maze2d.episodes import VELOCITY_COLUMNS, KernelEpisodes
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import MAX_SPEED, TIME_STEP
from gcbench.tasks.maze2d.protocols import Placement
from gcbench.tasks.maze2d.published import horizon_of


@dataclass(frozen=True)
class PointMaze(Environment):
    maze: Maze
    rows: tuple[tuple[int, ...], tuple[int, ...]] | None = None  # of starts and of goals; by default any

    name = "pointmaze"
    radius = 0.5
    hold = 8
    other_columns = VELOCITY_COLUMNS

    def describe(self) -> str:
        if not self.rows:
            return f"{self.name}, maze {self.maze}"
        starts, goals = ([row + 1 for row in each] for each in self.rows)
        return f"{self.name}, maze {self.maze}, rows {starts} to {goals}"

    @property
    def horizon(self) -> int:  # type: ignore[override]
        return horizon_of(self.maze)

    @property
    def ground(self) -> Maze:
        return self.maze

    @property
    def task(self) -> Task:
        """From the maze's outer size and the ball's top speed, which give no wall away."""
        height, width = self.maze.walls.shape
        scales = [width / 4, height / 4, MAX_SPEED / 2, MAX_SPEED / 2]
        return Task.with_scales(
            [0.0] * 4, scales, goal_size=2, action_size=2, stride=0.7 * MAX_SPEED * TIME_STEP
        )

    def episodes(self, seed: int, numbers: range, repeats: int = 1) -> KernelEpisodes:
        placement = Placement(self.radius, False, start_noise=0.25, goal_noise=0.25, rows=self.rows)
        drawn = placement.draw(self.maze, numbers.stop, seed)
        states, goals = (each[numbers.start :].repeat(repeats, axis=0) for each in drawn)
        return KernelEpisodes(self.maze, states, goals, self.radius)

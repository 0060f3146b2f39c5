"""The optimal policy, by value iteration over (x, y, vx, vy) on the true dynamics.

The cost is the number of steps spent outside the goal's radius, so a return is the horizon less the
cost: the optimum both arrives early and stays.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field

from gcbench.errors import InputError
from gcbench.results.atomic import atomic_file
from gcbench.results.cache import cache_folder
from gcbench.results.ids import code_digest, digest
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.protocols import Placement
from gcbench.tasks.maze2d.rows import bellman
from gcbench.tasks.rollouts import Floats

MAX_FREE_SQUARES = 300  # about a gigabyte at the default resolution
SQUARE_STEPS = 20  # to cross a square at the top speed: the first guess
TOLERANCE = 0.05  # steps; iteration stops once a sweep moves the values by less, on average


class Resolution(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    nodes_per_cell: int = Field(default=10, ge=10, le=40, multiple_of=10)  # on each axis
    velocities: int = Field(default=15, ge=5, le=45)  # on each axis


@dataclass(frozen=True)
class Solution:
    """The cost-to-go of one goal. It is solved on first use and cached on disk."""

    maze: Maze
    goal: tuple[float, float]
    radius: float
    resolution: Resolution

    def cost(self, states: NDArray[np.floating]) -> Floats:
        return bellman.look_up_all(self.grid, self.values, states.astype(float))

    def act(self, states: Floats, goals: Floats) -> Floats:
        return bellman.act_all(self.grid, self.values, states, goals, self.goal, self.radius)

    @cached_property
    def grid(self) -> bellman.Grid:
        """Nodes where the ball fits. Every other point of the lattice stands for its nearest node."""
        from scipy.ndimage import distance_transform_edt

        per_square = self.resolution.nodes_per_cell
        in_wall = np.pad(self.maze.walls.repeat(per_square, 0).repeat(per_square, 1), 1, constant_values=True)
        touches_wall = in_wall[1:, 1:] | in_wall[1:, :-1] | in_wall[:-1, 1:] | in_wall[:-1, :-1]
        fits = distance_transform_edt(~touches_wall) >= bellman.BALL_RADIUS * per_square
        node_of = (fits.cumsum() - 1).reshape(fits.shape)[
            tuple(distance_transform_edt(~fits, return_indices=True)[1])
        ]
        positions = self.maze.from_drawing(np.argwhere(fits)[:, ::-1] / per_square)
        return bellman.Grid(
            self.maze.walls, node_of.astype(np.int32), positions, per_square, self.resolution.velocities
        )

    @cached_property
    def values(self) -> NDArray[np.float32]:
        name = digest(
            str(self.maze), self.goal, self.radius, self.resolution.model_dump(), code_digest(__name__)
        )
        path = cache_folder("oracle") / f"{name}.npy"
        path.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                values = self.solve()
                with atomic_file(path) as file:
                    np.save(file, values)
        return np.asarray(np.load(path, mmap_mode="c"), np.float32)

    def solve(self) -> NDArray[np.float32]:
        """[nodes, vx, vy]. Rings of squares settle from the goal outwards, so time grows with area."""
        grid = self.grid
        moves_to_squares = self.maze.moves_from(self.maze.square_of(np.array(self.goal)))
        moves = moves_to_squares[tuple(self.maze.square_of(grid.positions).T)]
        gaps = np.linalg.norm(grid.positions - self.goal, axis=1)
        table, order = bellman.tabulate(grid, self.goal, self.radius), np.lexsort([gaps, moves])
        values = np.zeros((len(order), grid.velocities, grid.velocities), np.float32)

        def rings(first: int, last: int) -> NDArray[np.int64]:
            return order.compress((first <= moves[order]) & (moves[order] <= last))

        def settle(nodes: NDArray[np.int64]) -> None:
            while bellman.sweep(grid, values, table, nodes) > TOLERANCE:
                pass

        for ring in range(1, moves.max() + 1):
            ahead = rings(ring, ring + 2)  # all that a move can reach
            behind = values[rings(ring - 1, ring - 1)].mean()
            values[ahead] = behind + SQUARE_STEPS * (moves[ahead, None, None] - ring + 1)
            settle(rings(ring - 1, ring))
        settle(order)
        return values


def require_solvable(maze: Maze) -> None:
    if len(maze.free_squares) > MAX_FREE_SQUARES:
        raise InputError(f"the oracle solves mazes of up to {MAX_FREE_SQUARES} free squares")


@lru_cache(maxsize=MAX_FREE_SQUARES)
def solution_for(
    maze: Maze, square: tuple[int, int], placement: Placement, resolution: Resolution
) -> Solution:
    require_solvable(maze)
    x, y = (maze.centre(np.array(square)) + placement.offset).tolist()
    return Solution(maze, (x, y), placement.radius, resolution)


@dataclass(frozen=True)
class Oracle:
    """Greedy on the solution for each goal's square."""

    maze: Maze
    placement: Placement
    resolution: Resolution

    def __call__(self, states: Floats, goals: Floats) -> Floats:
        actions, squares = np.empty((len(states), 2)), self.maze.square_of(goals)
        for row, column in {(row, column) for row, column in squares.tolist()}:
            chosen = (squares == (row, column)).all(axis=1)
            solution = solution_for(self.maze, (row, column), self.placement, self.resolution)
            actions[chosen] = solution.act(states[chosen], goals[chosen])
        return actions

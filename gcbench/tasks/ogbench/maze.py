"""A maze's map. Collectors, reference rows and figures read it; no method does."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.tasks.ground import Ground
from gcbench.tasks.ogbench.names import Arena
from gcbench.tasks.ogbench.package import make
from gcbench.tasks.rollouts import Floats

type Squares = NDArray[np.int64]  # numbered row by row

SIDE = 4  # of a square
MOVES = ((-1, 0), (0, -1), (1, 0), (0, 1))  # in OGBench's order, which settles ties between routes


@dataclass(frozen=True, eq=False)
class Maze:
    environment: Any

    @cached_property
    def walls(self) -> NDArray[np.bool_]:
        return np.array(self.environment.maze_map, bool)

    @property
    def ground(self) -> Ground:
        return Ground(tuple("".join(".#"[wall] for wall in row) for row in self.walls.tolist()))

    @property
    def goal_radius(self) -> float:
        return float(self.environment._goal_tol)

    @cached_property
    def entrances(self) -> Squares:
        return self._teleporters("teleport_in_xys")

    @cached_property
    def exits(self) -> Squares:
        return self._teleporters("teleport_out_xys")

    @cached_property
    def free(self) -> Squares:
        return np.flatnonzero(~self.walls)

    @cached_property
    def junctions(self) -> Squares:
        """The free squares that are not a piece of straight corridor."""
        up, left, down, right = self.walls.ravel()[self._neighbours].T
        return np.asarray(self.free[~((up == down) & (left == right) & (up != left))])

    def square_of(self, positions: NDArray[np.floating]) -> Squares:
        columns, rows = np.moveaxis(self.to_drawing(positions).astype(int), -1, 0)
        return np.asarray(np.ravel_multi_index((rows, columns), self.walls.shape, mode="clip"))

    def centre_of(self, squares: Squares) -> Floats:
        return self.from_drawing(np.stack(np.unravel_index(squares, self.walls.shape)[::-1], axis=-1) + 0.5)

    def to_drawing(self, positions: NDArray[np.floating]) -> Floats:
        return np.asarray(positions / SIDE + 1.5, float)

    def from_drawing(self, points: NDArray[np.floating]) -> Floats:
        return np.asarray((points - 1.5) * SIDE, float)

    @cached_property
    def distances(self) -> Floats:
        """[square, square], in squares, blind to teleporters."""
        return self._distances_without(np.array([], int))

    @cached_property
    def safe_distances(self) -> Floats:
        """The same, by routes that keep out of them."""
        return self._distances_without(self.entrances)

    @cached_property
    def next_squares(self) -> Squares:
        """[square, goal]: where a shortest route leads. Without one, or at the goal, the square itself."""
        choices = np.column_stack([self.free, self._neighbours])
        following = np.indices(self.distances.shape)[0]
        following[self.free] = np.take_along_axis(choices, self.distances[choices].argmin(axis=1), axis=1)
        return np.asarray(following)

    @cached_property
    def _neighbours(self) -> Squares:
        """[free square, move]"""
        return np.asarray(self.free[:, None] + np.array(MOVES) @ (self.walls.shape[1], 1))

    def _distances_without(self, closed: Squares) -> Floats:
        from scipy.sparse.csgraph import shortest_path

        blocked, adjacent = self.walls.flatten(), np.zeros((self.walls.size, self.walls.size), bool)
        blocked[closed] = adjacent[self.free[:, None], self._neighbours] = True
        adjacent[blocked] = adjacent[:, blocked] = False
        return np.asarray(shortest_path(adjacent, unweighted=True))

    def _teleporters(self, key: str) -> Squares:
        return self.square_of(np.reshape((self.environment._teleport_info or {}).get(key, []), (-1, 2)))


@cache
def maze_of(arena: Arena) -> Maze:
    return Maze(make(arena))

"""Maze layouts, and the checks of a drawn one."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcbench.errors import InputError
from gcbench.tasks.ground import Ground
from gcbench.tasks.rollouts import Floats

MAX_SIDE = 64


@dataclass(frozen=True)
class Maze(Ground):
    """Rows of `#` (wall), `.` (free) and at most one `G` (the free square of single-goal protocols)."""

    @classmethod
    def parse(cls, drawing: str) -> Maze:
        """Read rows that are split by newlines or `/`."""
        maze = cls(tuple(row.strip() for row in drawing.strip().replace("/", "\n").splitlines()))
        maze._check_drawing()
        maze._check_shape()
        return maze

    @cached_property
    def free_squares(self) -> NDArray[np.int64]:
        return np.argwhere(~self.walls)

    @property
    def goal_square(self) -> tuple[int, int] | None:
        return next(((r, row.index("G")) for r, row in enumerate(self.rows) if "G" in row), None)

    def centre(self, squares: NDArray[np.int64]) -> Floats:
        """Positions of the centres of (row, column) squares."""
        return self.from_drawing(squares[..., ::-1] + 0.5)

    def is_free(self, positions: NDArray[np.floating]) -> NDArray[np.bool_]:
        squares = self.square_of(positions)
        return ~self.walls[squares[..., 0], squares[..., 1]]

    def square_of(self, positions: NDArray[np.floating]) -> NDArray[np.int64]:
        return np.clip(self.to_drawing(positions)[..., ::-1], 0, np.array(self.walls.shape) - 1).astype(int)

    def moves_from(self, square: NDArray[np.int64]) -> NDArray[np.int64]:
        """The fewest moves between neighbouring squares that lead to each square, or -1."""
        moves = np.full(self.walls.shape, -1)
        frontier = [(int(square[0]), int(square[1]), 0)]
        for row, column, count in frontier:
            if moves[row, column] < 0 and not self.walls[row, column]:
                moves[row, column] = count
                frontier += [(row + r, column + c, count + 1) for r, c in ((1, 0), (-1, 0), (0, 1), (0, -1))]
        return moves

    @property
    def default_horizon(self) -> int:
        """About twice the time that crossing the maze takes at full speed."""
        far_end = np.argwhere((moves := self.moves_from(self.free_squares[0])) == moves.max())[0]
        return max(300, 100 * math.ceil(0.4 * self.moves_from(far_end).max()))

    def _check_drawing(self) -> None:
        if not self.rows:
            raise InputError("the maze is empty")
        width = len(self.rows[0])
        if max(len(self.rows), width) > MAX_SIDE:
            raise InputError(f"the maze is {len(self.rows)} x {width}; the limit is {MAX_SIDE} a side")
        for number, row in enumerate(self.rows, 1):
            if stray := next((mark for mark in row if mark not in "#.G"), None):
                raise InputError(
                    f"maze row {number}, column {row.index(stray) + 1} has {stray!r}; draw with '#' (wall), "
                    "'.' (free) and 'G' (goal), a row a line under `maze: |`"
                )
            if len(row) != width:
                raise InputError(
                    f"the maze is ragged: row {number} has {len(row)} squares, row 1 has {width}"
                )
        if str(self).count("G") > 1:
            raise InputError("the maze has more than one 'G'")

    def _check_shape(self) -> None:
        height, width = self.walls.shape
        for row, column in self.free_squares.tolist():
            if row in (0, height - 1) or column in (0, width - 1):
                raise InputError(f"the maze is open at row {row + 1}, column {column + 1}; wall it in")
        if len(self.free_squares) < 2:
            raise InputError("the maze needs at least two free squares")
        for row, column in np.argwhere(~self.walls & (self.moves_from(self.free_squares[0]) < 0)):
            raise InputError(f"the maze is disconnected: row {row + 1}, column {column + 1} is walled off")

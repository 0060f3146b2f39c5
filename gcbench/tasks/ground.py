"""What paths are drawn on. Positions have x to the right, y upwards and the origin in the middle."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcbench.tasks.rollouts import Floats


@dataclass(frozen=True)
class Ground:
    """Rows of unit squares, in which `#` is a wall."""

    rows: tuple[str, ...]

    def __str__(self) -> str:
        return "/".join(self.rows)

    @cached_property
    def walls(self) -> NDArray[np.bool_]:
        return np.array([[mark == "#" for mark in row] for row in self.rows])

    def from_drawing(self, points: NDArray[np.floating]) -> Floats:
        """Positions of (right, down) points, measured in squares from the top left corner."""
        return np.asarray((points - self._middle) * (1, -1))

    def to_drawing(self, positions: NDArray[np.floating]) -> Floats:
        return np.asarray(positions * (1.0, -1.0) + self._middle)

    @property
    def _middle(self) -> Floats:
        return np.divide(self.walls.shape[::-1], 2)

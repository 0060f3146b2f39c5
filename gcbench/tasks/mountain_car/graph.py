"""MountainCar snapped to a grid after every step, which makes it a graph. A cell is one of its states."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Cells = NDArray[np.int64]
type Edges = NDArray[np.bool_]  # [cells, actions]: which transitions may be used

SIDE = 160
ACTIONS = 3  # push left, coast, push right
LOW, HIGH = np.array([-1.2, -0.07]), np.array([0.6, 0.07])  # of the position and the velocity
FORCE, GRAVITY, HILLTOP_POSITION = 0.001, 0.0025, 0.5
WINDOW = 13  # cells across a point goal

CELLS = np.arange(SIDE * SIDE)
_INDICES = np.stack(np.divmod(CELLS, SIDE), axis=1)
POSITIONS, VELOCITIES = (LOW + _INDICES * (HIGH - LOW) / (SIDE - 1)).T


def _observe(position: NDArray[np.float64], velocity: NDArray[np.float64]) -> NDArray[np.float64]:
    """Both scaled to [-1, 1], and then an indicator that only the hilltop's own node sets."""
    scaled = 2 * (np.stack([position, velocity], axis=-1) - LOW) / (HIGH - LOW) - 1
    return np.concatenate([scaled, np.zeros_like(scaled[..., :1])], axis=-1)


def cell_of(observation: NDArray[np.floating]) -> Cells:
    indices = np.rint((observation[..., :2] + 1) / 2 * (SIDE - 1))
    return np.asarray(indices @ np.array([SIDE, 1]), np.int64)


def _successors() -> Cells:
    push = FORCE * (np.arange(ACTIONS) - 1)
    velocity = ((VELOCITIES - GRAVITY * np.cos(3 * POSITIONS))[:, None] + push).clip(LOW[1], HIGH[1])
    position = (POSITIONS[:, None] + velocity).clip(LOW[0], HIGH[0])
    return cell_of(_observe(position, np.where((position == LOW[0]) & (velocity < 0), 0, velocity)))


OBSERVATIONS = _observe(POSITIONS, VELOCITIES)
SUCCESSORS = _successors()  # [cells, actions]


@dataclass(frozen=True, eq=False)
class Goal:
    name: str
    vector: NDArray[np.float64]  # what a method is asked for
    cells: NDArray[np.bool_]  # where it counts as reached

    @classmethod
    def around(cls, row: int, column: int) -> Goal:
        cell = row * SIDE + column
        within = (abs(_INDICES - (row, column)) <= WINDOW // 2).all(axis=1)
        return cls(f"({POSITIONS[cell]:.2f}, {VELOCITIES[cell]:z.3f})", OBSERVATIONS[cell], within)

    @property
    def exactly(self) -> Goal:
        """What a method is told to reach: the hilltop, or the one cell at the centre of a window."""
        return self if self is HILLTOP else Goal(self.name, self.vector, cell_of(self.vector) == CELLS)

    def distances(self, edges: Edges | None = None) -> NDArray[np.float64]:
        """Each cell's fewest steps to the goal, by breadth-first search. Infinite where there is no way."""
        steps, reached, count = np.where(self.cells, 0, np.inf), self.cells, 0
        while reached.any():
            count += 1
            leads_there = reached[SUCCESSORS] if edges is None else reached[SUCCESSORS] & edges
            reached = (leads_there @ np.ones(ACTIONS, bool)) & (steps == np.inf)
            steps[reached] = count
        return steps


HILLTOP = Goal(
    "hilltop",
    _observe(np.array(HILLTOP_POSITION), np.array(0.0)) + np.array([0, 0, 1]),
    (POSITIONS >= HILLTOP_POSITION) & (VELOCITIES >= 0),
)

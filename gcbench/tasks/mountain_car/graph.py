"""MountainCar snapped to a grid after every step, which makes it a graph. A square is one of its states."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Squares = NDArray[np.int64]
type Edges = NDArray[np.bool_]  # [squares, actions]: which transitions may be used

SIDE = 160
ACTIONS = 3  # push left, coast, push right
LOW, HIGH = np.array([-1.2, -0.07]), np.array([0.6, 0.07])  # of the position and the velocity
FORCE, GRAVITY, HILLTOP_POSITION = 0.001, 0.0025, 0.5
WINDOW = 13  # squares across a point goal

SQUARES = np.arange(SIDE * SIDE)
_INDICES = np.stack(np.divmod(SQUARES, SIDE), axis=1)
POSITIONS, VELOCITIES = (LOW + _INDICES * (HIGH - LOW) / (SIDE - 1)).T


def _observe(position: NDArray[np.float64], velocity: NDArray[np.float64]) -> NDArray[np.float64]:
    """Both scaled to [-1, 1], and then an indicator that only the hilltop's own node sets."""
    scaled = 2 * (np.stack([position, velocity], axis=-1) - LOW) / (HIGH - LOW) - 1
    return np.concatenate([scaled, np.zeros_like(scaled[..., :1])], axis=-1)


def square_of(observation: NDArray[np.floating]) -> Squares:
    indices = np.rint((observation[..., :2] + 1) / 2 * (SIDE - 1))
    return np.asarray(indices @ np.array([SIDE, 1]), np.int64)


def _successors() -> Squares:
    push = FORCE * (np.arange(ACTIONS) - 1)
    velocity = ((VELOCITIES - GRAVITY * np.cos(3 * POSITIONS))[:, None] + push).clip(LOW[1], HIGH[1])
    position = (POSITIONS[:, None] + velocity).clip(LOW[0], HIGH[0])
    return square_of(_observe(position, np.where((position == LOW[0]) & (velocity < 0), 0, velocity)))


OBSERVATIONS = _observe(POSITIONS, VELOCITIES)
SUCCESSORS = _successors()  # [squares, actions]


@dataclass(frozen=True, eq=False)
class Goal:
    name: str
    vector: NDArray[np.float64]  # what a method is asked for
    squares: NDArray[np.bool_]  # where it counts as reached

    @classmethod
    def around(cls, row: int, column: int) -> Goal:
        square = row * SIDE + column
        within = (abs(_INDICES - (row, column)) <= WINDOW // 2).all(axis=1)
        return cls(f"({POSITIONS[square]:.2f}, {VELOCITIES[square]:z.3f})", OBSERVATIONS[square], within)

    @property
    def exactly(self) -> Goal:
        """What a method is told to reach: the hilltop, or the one square at the centre of a window."""
        return self if self is HILLTOP else Goal(self.name, self.vector, square_of(self.vector) == SQUARES)

    def distances(self, edges: Edges | None = None) -> NDArray[np.float64]:
        """Each square's fewest steps to the goal, by breadth-first search. Infinite where there is no way."""
        steps, reached, count = np.where(self.squares, 0, np.inf), self.squares, 0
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

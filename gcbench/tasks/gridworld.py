"""The f-PG paper's gridworld. The goal is three cells from the start, and seventeen steps round the wall."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcbench.tasks.environment import Environment, Spaces
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.rollouts import Floats, Step

SIDE = 10
START, GOAL = (1, 1), (1, 4)  # (x, y) from the bottom left corner
MOVES = np.array([(-1, 0), (1, 0), (0, -1), (0, 1)])
MIDDLE = (SIDE - 1) / 2  # states are centred, as a maze's are


def move(cells: NDArray[np.int64], choices: NDArray[np.int64]) -> NDArray[np.int64]:
    x, y = (cells + MOVES[choices] / 2).T  # the edge that is crossed
    is_walled = ((y == 2.5) & (x <= 3)) | ((x == 3.5) & (y >= 3) & (y <= 7))
    return np.where(is_walled[:, None], cells, cells + MOVES[choices]).clip(0, SIDE - 1)


@dataclass
class GridEpisodes:
    cells: NDArray[np.int64]

    def reset(self) -> tuple[Floats, Floats]:
        return self.cells.astype(float) - MIDDLE, np.full(self.cells.shape, GOAL) - MIDDLE

    def step(self, actions: NDArray[np.floating], hold: int = 1) -> Step:
        for _ in range(hold):
            self.cells = move(self.cells, actions.argmax(axis=1))
        at_goal = (self.cells == GOAL).all(axis=1)
        return Step(*self.reset(), at_goal.astype(float), at_goal)


@dataclass(frozen=True)
class Gridworld(Environment):
    name = "gridworld"
    radius = 0.5
    horizon = 100
    fences = (
        *(((0, 7), (4, 7)), ((4, 7), (4, 2))),
        *(((0, 0), (SIDE, 0)), ((SIDE, 0), (SIDE, SIDE)), ((SIDE, SIDE), (0, SIDE)), ((0, SIDE), (0, 0))),
    )

    @property
    def map(self) -> Maze:
        return Maze(("." * SIDE,) * SIDE)

    @property
    def spaces(self) -> Spaces:
        return Spaces(
            [0.0, 0.0], [SIDE / 4] * 2, 2, len(MOVES), stride=1, discrete_states=True, discrete_actions=True
        )

    def episodes(self, seed: int, numbers: range, repeats: int = 1) -> GridEpisodes:
        return GridEpisodes(np.tile(START, (len(numbers) * repeats, 1)))

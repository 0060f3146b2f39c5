"""The grid's MountainCar as a Gymnasium environment, which its Minari dataset names."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Dict
from numpy.typing import NDArray

from gcbench.tasks.mountain_car.graph import ACTIONS, HILLTOP, OBSERVATIONS, SQUARES, SUCCESSORS
from gcbench.tasks.observations import KEYS, Observation


class GridMountainCar(gymnasium.Env[Any, NDArray[np.floating]]):
    """An episode starts anywhere and ends on the hilltop. An action's largest number names the choice."""

    def __init__(self) -> None:
        self.observation_space = Dict({key: Box(-1, 1, (3,), np.float64) for key in KEYS})
        self.action_space = Box(-1, 1, (ACTIONS,))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        self.square = self.np_random.choice(SQUARES)
        return self._observe(), {}

    def step(self, action: NDArray[np.floating]) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        self.square = SUCCESSORS[self.square, action.argmax()]
        arrived = bool(HILLTOP.squares[self.square])
        return self._observe(), -1.0, arrived, False, {"success": arrived}

    def _observe(self) -> Observation:
        vectors = OBSERVATIONS[self.square], OBSERVATIONS[self.square], HILLTOP.vector
        return {key: vector.copy() for key, vector in zip(KEYS, vectors, strict=True)}

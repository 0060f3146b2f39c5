"""A maze's episodes, in the batched kernel or in MuJoCo."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.tasks.gym.building import make_registered
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import MAX_SPEED, step_all
from gcbench.tasks.rollouts import Floats, Step

ENV_ID = "PointMaze_UMaze-v3"  # `maze_map` replaces its layout
VELOCITY_COLUMNS = (2, 3)


@dataclass
class KernelEpisodes:
    maze: Maze
    states: Floats
    goals: Floats
    radius: float
    dense: bool = False

    def reset(self) -> tuple[Floats, Floats]:
        return self.states, self.goals

    def advance(self, actions: NDArray[np.floating], hold: int) -> Floats:
        return step_all(self.maze.walls, self.states, actions, hold)

    def step(self, actions: NDArray[np.floating], hold: int = 1) -> Step:
        self.states = self.advance(actions, hold)
        distances = np.hypot(*(self.states[:, :2] - self.goals).T)
        at_goal = distances <= self.radius
        return Step(
            self.states, self.goals, np.exp(-distances) if self.dense else at_goal.astype(float), at_goal
        )


class MujocoEpisodes(KernelEpisodes):
    """The same, with MuJoCo stepping the model of Gymnasium's own PointMaze."""

    def advance(self, actions: NDArray[np.floating], hold: int) -> Floats:
        from mujoco.rollout import rollout

        ball, states = _ball(self.maze), self.states
        forces = actions.clip(-1, 1).astype(float)[:, None]
        for _ in range(hold):
            # MuJoCo's state begins with the time. PointMaze caps the speed before each step.
            start = np.column_stack(
                [np.zeros(len(states)), states[:, :2], states[:, 2:].clip(-MAX_SPEED, MAX_SPEED)]
            )
            states = rollout(ball.model, ball.data, start, forces)[0][:, 0, 1:]
        return states


def gymnasium_settings(maze: Maze, dense: bool, evaluation: bool) -> dict[str, Any]:
    """PointMaze's arguments: for collecting, with ever new goals, or for evaluation, with the one at G."""
    marks = {"#": 1, ".": 0, "G": "g" if evaluation else 0}
    return {
        "maze_map": [[marks[mark] for mark in row] for row in maze.rows],
        "reward_type": "dense" if dense else "sparse",
        "continuing_task": True,
        "reset_target": not evaluation,
    }


@lru_cache(maxsize=4)
def _ball(maze: Maze) -> Any:
    environment: Any = make_registered(ENV_ID, **gymnasium_settings(maze, dense=False, evaluation=False))
    return environment.unwrapped.point_env

"""A maze's episodes, in the batched kernel or in Gymnasium's own PointMaze."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.data.environments import make_registered
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.gym import Observation, roll_out_in_turns
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import step_all
from gcbench.tasks.rollouts import Floats, MakePolicy, Rollouts, Step

ENV_ID = "PointMaze_UMaze-v3"  # `maze_map` replaces its layout
VELOCITY_COLUMNS = (2, 3)
ENVIRONMENTS = 10  # stepped in turn, so that one call of the policy serves them all; 13 MB each


@dataclass
class KernelEpisodes:
    maze: Maze
    states: Floats
    goals: Floats
    radius: float
    dense: bool = False

    def reset(self) -> tuple[Floats, Floats]:
        return self.states, self.goals

    def step(self, actions: NDArray[np.floating], hold: int = 1) -> Step:
        self.states = step_all(self.maze.walls, self.states, actions, hold)
        distances = np.hypot(*(self.states[:, :2] - self.goals).T)
        at_goal = distances <= self.radius
        return Step(
            self.states, self.goals, np.exp(-distances) if self.dense else at_goal.astype(float), at_goal
        )


def roll_out_in_gymnasium(
    make_policy: MakePolicy, protocol: ProtocolSpec, episodes: KernelEpisodes
) -> Rollouts:
    """The same starts and goals, with MuJoCo's physics and Gymnasium's rewards."""

    def begin(environment: Any, number: int) -> Observation:
        state, goal = episodes.states[number], episodes.goals[number]
        environment.reset(seed=0)
        environment.goal = goal.copy()
        environment.point_env.set_state(state[:2], state[2:])
        return {"observation": state, "achieved_goal": state[:2], "desired_goal": goal}

    environments = _environments(episodes.maze, episodes.dense)
    return roll_out_in_turns(make_policy, protocol, environments, begin, VELOCITY_COLUMNS)


def gymnasium_settings(maze: Maze, dense: bool, evaluation: bool) -> dict[str, Any]:
    """PointMaze's arguments: for collecting, with ever new goals, or for evaluation, with the one at G."""
    marks = {"#": 1, ".": 0, "G": "g" if evaluation else 0}
    return {
        "maze_map": [[marks[mark] for mark in row] for row in maze.rows],
        "reward_type": "dense" if dense else "sparse",
        "continuing_task": True,
        "reset_target": not evaluation,
    }


@lru_cache(maxsize=1)
def _environments(maze: Maze, dense: bool) -> list[Any]:
    settings = gymnasium_settings(maze, dense, evaluation=False) | {"reset_target": False}
    return [make_registered(ENV_ID, **settings).unwrapped for _ in range(ENVIRONMENTS)]

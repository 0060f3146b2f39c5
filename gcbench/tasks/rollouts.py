"""Running a policy through a batch of episodes, side by side."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gcbench.results.records import Outcomes

type Floats = NDArray[np.float64]
# A policy at the controls of one batch of episodes: it gives actions in [-1, 1] for states and goals.
type Pilot = Callable[[Floats, Floats], NDArray[np.floating]]
# Each batch gets a fresh one, so that none carries state from one episode to the next.
type MakePilot = Callable[[], Pilot]

EPISODE_SEEDS = {"report": 0, "tune": 1, "references": 2}


class Step(NamedTuple):
    states: Floats
    goals: Floats
    rewards: Floats
    at_goal: NDArray[np.bool_]
    taken: NDArray[np.int64] | None = None  # the steps that each episode made, if some may have ended


class Episodes(Protocol):
    def reset(self) -> tuple[Floats, Floats]:
        """The first states and goals."""

    def step(self, actions: NDArray[np.floating], hold: int = 1) -> Step:
        """The last of `hold` steps under the same actions."""


class Scored(Protocol):
    @property
    def outcomes(self) -> Outcomes: ...


@dataclass(frozen=True)
class Rollouts:
    goals: Floats  # [episodes, goal], the first of each
    paths: NDArray[np.float32]  # [episodes, steps + 1, 2]: the achieved goal's first coordinates, to draw
    returns: Floats  # [episodes]
    at_goal: NDArray[np.bool_]  # [episodes, steps]

    @classmethod
    def join(cls, batches: list[Rollouts]) -> Rollouts:
        return cls(
            *(np.concatenate(parts) for parts in zip(*(vars(each).values() for each in batches), strict=True))
        )

    @property
    def outcomes(self) -> Outcomes:
        return Outcomes(
            returns=self.returns.tolist(),
            steps_to_goal=[int(steps.argmax()) + 1 if steps.any() else None for steps in self.at_goal],
            ended_at_goal=self.at_goal[:, -1].tolist(),
        )


def roll_out(pilot: Pilot, episodes: Episodes, horizon: int) -> Rollouts:
    states, goals = episodes.reset()
    count = len(goals)
    paths, at_goal = np.empty((horizon + 1, count, 2), np.float32), np.empty((horizon, count), bool)
    first_goals, returns, paths[0] = goals, np.zeros(count), states[:, :2]
    for t in range(horizon):
        actions = pilot(states, goals)
        if not np.isfinite(actions).all():  # MuJoCo would carry on with them, silently
            raise FloatingPointError(f"the policy gave an action that is not a number, at step {t}")
        states, goals, rewards, at_goal[t], _ = episodes.step(actions)
        paths[t + 1] = states[:, :2]
        returns += rewards
    return Rollouts(first_goals, paths.swapaxes(0, 1), returns, at_goal.T)


def random_policy(action_size: int, seed: int = 0) -> MakePilot:
    rng = np.random.default_rng(seed)
    return lambda: lambda states, _: rng.uniform(-1, 1, (len(states), action_size))

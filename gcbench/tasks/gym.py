"""Scoring in Gymnasium's own environments: any with goal-dictionary observations."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.data.datasets import Dataset
from gcbench.data.environments import make_environment
from gcbench.errors import InputError
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.problem import DatasetProblem, Split
from gcbench.tasks.rollouts import EPISODE_SEEDS, Floats, MakePolicy, Rollouts, Step, roll_out

type Observation = dict[str, Floats]
KEYS = ("achieved_goal", "observation", "desired_goal")
CURVE_EPISODES = 20  # a robot steps a thousand times slower than the maze kernel


class GymEpisodes:
    """One episode in each environment. One that ends early earns nothing more."""

    def __init__(
        self, environments: list[Any], first: list[Observation], other_columns: tuple[int, ...]
    ) -> None:
        self.environments, self.observations, self.other_columns = environments, first, other_columns
        self.running = [True] * len(first)
        self.at_goal = np.zeros(len(first), bool)

    def reset(self) -> tuple[Floats, Floats]:
        return self._observe()

    def step(self, actions: NDArray[np.floating], hold: int = 1) -> Step:
        space = self.environments[0].action_space
        scaled = (space.high + space.low) / 2 + (space.high - space.low) / 2 * actions.clip(-1, 1)
        rewards = np.zeros(len(actions))
        for i, _ in product(range(len(actions)), range(hold)):
            if self.running[i]:
                outcome = self.environments[i].step(scaled[i])
                self.observations[i], rewards[i], terminated, truncated, info = outcome
                self.at_goal[i] = info["success"] if "success" in info else info["is_success"]
                self.running[i] = not (terminated or truncated)
        return Step(*self._observe(), rewards, self.at_goal.copy())

    def _observe(self) -> tuple[Floats, Floats]:
        batch = {key: np.array([each[key] for each in self.observations]) for key in KEYS}
        return states_and_goals(batch, self.other_columns)


def states_and_goals(
    observation: Mapping[str, NDArray[np.floating]], other_columns: tuple[int, ...]
) -> tuple[Floats, Floats]:
    achieved, observed, goals = (np.atleast_2d(observation[key]).astype(float) for key in KEYS)
    return np.hstack([achieved, observed[:, list(other_columns)]]), goals


def episode_seed(seed: int, number: int) -> int:
    return seed * 10**7 + number


def roll_out_in_turns(
    make_policy: MakePolicy,
    protocol: ProtocolSpec,
    environments: list[Any],
    begin: Callable[[Any, int], Observation],
    other_columns: tuple[int, ...],
) -> Rollouts:
    """`begin(environment, number)` starts the episode of that number."""
    batches = []
    for start in range(0, protocol.episodes, len(environments)):
        numbers = range(start, protocol.episodes)
        first = [
            begin(environment, number) for environment, number in zip(environments, numbers, strict=False)
        ]
        batches.append(
            roll_out(make_policy(), GymEpisodes(environments, first, other_columns), protocol.horizon)
        )
    return Rollouts.join(batches)


@dataclass(frozen=True)
class GymProblem(DatasetProblem):
    """A Minari dataset, scored in the environment that it names."""

    @classmethod
    def of(cls, dataset: Dataset, horizon: int | None) -> GymProblem:
        if dataset.env_spec is None:
            raise InputError(f"{dataset.spec.name} names no environment in which to score a policy")
        if not (horizon := horizon or _own_horizon(dataset)):
            raise InputError(f"{dataset.spec.name} has no max_episode_steps; give its task a `horizon`")
        return cls(dataset, horizon)

    def protocol(self, name: str, episodes: int, split: Split) -> ProtocolSpec:
        # References hold only for the horizon that they were measured under.
        references = self.dataset.references if self.horizon == _own_horizon(self.dataset) else None
        return ProtocolSpec(
            name=name,
            horizon=self.horizon,
            radius=None,
            episodes=episodes,
            split=split,
            references=references,
        )

    def roll_out(self, make_policy: MakePolicy, protocol: ProtocolSpec, final: bool = True) -> Rollouts:
        def begin(environment: Any, number: int) -> Observation:
            seed = episode_seed(EPISODE_SEEDS[protocol.split], number)
            observation: Observation = environment.reset(seed=seed)[0]
            return observation

        if not final:
            protocol = protocol.model_copy(update={"episodes": min(protocol.episodes, CURVE_EPISODES)})
        spec = json.loads(self.dataset.env_spec or "{}") | {"max_episode_steps": self.horizon}
        environments = _environments(json.dumps(spec))
        return roll_out_in_turns(make_policy, protocol, environments, begin, self.walks().other_columns)


def _own_horizon(dataset: Dataset) -> int:
    return int(json.loads(dataset.env_spec or "{}").get("max_episode_steps") or 0)


@lru_cache(maxsize=1)
def _environments(spec: str) -> list[Any]:
    return [make_environment(spec) for _ in range(5)]  # a robot's model takes tens of megabytes

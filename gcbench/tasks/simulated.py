"""A task with a simulator and no dataset, scored by how often the goal is reached."""

from dataclasses import dataclass, replace

import numpy as np

from gcbench.data.walks import Walks
from gcbench.results.ids import digest
from gcbench.results.records import SUCCESS_PROTOCOL, DataSpec, ProtocolSpec
from gcbench.tasks.collection import Collection
from gcbench.tasks.environment import Environment
from gcbench.tasks.problem import Problem, Split
from gcbench.tasks.rollouts import EPISODE_SEEDS, MakePolicy, Rollouts, roll_out


@dataclass(frozen=True)
class SimulatedProblem(Problem):
    world: Environment
    horizon: int
    collection: Collection | None = None  # for methods that do not drive the simulator themselves

    @property
    def environment(self) -> Environment:
        return self.world

    @property
    def data(self) -> DataSpec:
        if not self.collection:
            return DataSpec(source="none", name=self.world.name, digest=digest(repr(self.world)))
        name = f"{self.world.name} for {self.collection.steps:,} steps"
        return DataSpec(
            source="none", name=name, digest=digest(repr(self.world), self.collection.model_dump())
        )

    def notes(self, protocol: ProtocolSpec) -> list[str]:
        if not (self.collection and self.collection.augment):
            return []
        return [f"In {self.world.name}, replayed episodes are mirrored and moved, which the papers' are not."]

    def walks(self) -> Walks:
        spaces = self.world.spaces
        states, actions = (np.empty((0, n), np.float32) for n in (len(spaces.state_mean), spaces.action_size))
        return Walks(states, actions, np.empty(0, np.int64), spaces.goal_size, self.world.other_columns)

    def protocol(self, name: str, episodes: int, split: Split) -> ProtocolSpec:
        return ProtocolSpec(
            name=SUCCESS_PROTOCOL,
            horizon=self.horizon,
            radius=self.world.radius,
            episodes=episodes,
            split=split,
            references=(0, 1),
        )

    def roll_out(self, make_policy: MakePolicy, protocol: ProtocolSpec, final: bool = True) -> Rollouts:
        seed, at_once = EPISODE_SEEDS[protocol.split], self.world.at_once
        numbers = range(protocol.episodes if final else min(protocol.episodes, at_once))
        batches = [
            roll_out(make_policy(), self.world.episodes(seed, numbers[start : start + at_once]), self.horizon)
            for start in numbers[::at_once]
        ]
        rollouts = Rollouts.join(batches)
        return replace(rollouts, returns=rollouts.at_goal.any(axis=1).astype(float))

"""A task with a simulator and no dataset, scored by how often the goal is reached."""

from dataclasses import dataclass, replace

import numpy as np

from gcbench.api import Task
from gcbench.data.walks import Walks
from gcbench.results.ids import digest
from gcbench.results.records import SUCCESS_PROTOCOL, DataSpec, ProtocolSpec
from gcbench.tasks.collection import Collection
from gcbench.tasks.environment import Environment
from gcbench.tasks.problem import Problem, Split
from gcbench.tasks.rollouts import EPISODE_SEEDS, MakePilot, Rollouts, roll_out

REHEARSED_EPISODES = 10


@dataclass(frozen=True)
class SimulatedProblem(Problem):
    simulator: Environment
    horizon: int
    collection: Collection | None = None
    runs_users_code: bool = False

    has_data = False

    @property
    def task(self) -> Task:
        return self.simulator.task

    @property
    def environment(self) -> Environment:
        return self.simulator

    @property
    def data(self) -> DataSpec:
        if not self.collection:
            return DataSpec(source="none", name=self.simulator.name, digest=digest(repr(self.simulator)))
        name = f"{self.simulator.name} for {self.collection.steps:,} steps"
        return DataSpec(
            source="none", name=name, digest=digest(repr(self.simulator), self.collection.model_dump())
        )

    def notes(self, protocol: ProtocolSpec) -> list[str]:
        if not (self.collection and self.collection.augment):
            return []
        return [
            f"In {self.simulator.name}, replayed episodes are mirrored and moved, which the papers' are not."
        ]

    def for_rehearsal(self) -> Problem:
        if not self.collection:
            return self
        steps = min(self.collection.steps, REHEARSED_EPISODES * (self.collection.horizon or self.horizon))
        return replace(
            self, collection=self.collection.model_copy(update={"steps": steps, "random_steps": 0})
        )

    def walks(self) -> Walks:
        task = self.task
        states, actions = (np.empty((0, n), np.float32) for n in (task.state_size, task.action_size))
        return Walks(states, actions, np.empty(0, np.int64), task.goal_size, self.simulator.other_columns)

    def protocol(self, name: str, episodes: int, split: Split) -> ProtocolSpec:
        return ProtocolSpec(
            name=SUCCESS_PROTOCOL,
            horizon=self.horizon,
            radius=None if self.simulator.judges_success else self.simulator.radius,
            episodes=episodes,
            split=split,
            references=(0, 1),
        )

    def roll_out(self, make_pilot: MakePilot, protocol: ProtocolSpec, final: bool = True) -> Rollouts:
        seed, at_once = EPISODE_SEEDS[protocol.split], self.simulator.at_once
        numbers = range(protocol.episodes if final else min(protocol.episodes, at_once))
        batches = [
            roll_out(
                make_pilot(), self.simulator.episodes(seed, numbers[start : start + at_once]), self.horizon
            )
            for start in numbers[::at_once]
        ]
        rollouts = Rollouts.join(batches)
        if protocol.name != SUCCESS_PROTOCOL:
            return rollouts
        return replace(rollouts, returns=rollouts.at_goal.any(axis=1).astype(float))

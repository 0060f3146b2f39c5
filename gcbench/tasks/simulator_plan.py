"""What every family shares whose tasks are a simulator and no data."""

from dataclasses import dataclass
from typing import Any, Self

from pydantic import Field

from gcbench.api.part import Trait
from gcbench.fields import Entry, FieldError, Params, validate, within
from gcbench.results.records import SUCCESS_PROTOCOL
from gcbench.tasks.collection import Collection
from gcbench.tasks.environment import Environment
from gcbench.tasks.family import Request, TaskPlan
from gcbench.tasks.simulated import SimulatedProblem
from gcbench.tasks.sources import Mode

MAX_STEPS, MAX_IMAGE_STEPS = 50_000_000, 1_000_000  # every step is kept in memory, and a picture is 12 kB


class SimulatorKeys(Entry):
    collect: Params = Field(default_factory=dict)  # lets methods that need data gather it in the simulator


@dataclass(frozen=True, kw_only=True)
class SimulatorPlan(TaskPlan):
    problem: SimulatedProblem

    @classmethod
    def of(
        cls,
        environment: Environment,
        collect: dict[str, Any],
        request: Request,
        runs_users_code: bool = False,
    ) -> Self:
        horizon = request.horizon or environment.horizon
        with within("collect"):
            collection = _collection(collect, environment, horizon) if collect else None
        actions: Trait = "discrete actions" if environment.discrete_actions else "continuous actions"
        return cls(
            name=request.name,
            protocols=request.choose_protocols([SUCCESS_PROTOCOL]),
            traits=frozenset({actions}),
            has_geometry=environment.has_geometry,
            has_data=False,
            simulator=environment,
            collection=collection,
            problem=SimulatedProblem(environment, horizon, collection, runs_users_code),
        )

    def describe(self, episodes: int) -> str:
        collecting = [f"collecting {self.collection}"] * bool(self.collection)
        setting = self.problem.simulator.describe()
        return ", ".join([setting, *collecting, f"horizon {self.problem.horizon}", f"{episodes} episodes"])

    def open(self, mode: Mode, dry_run: bool = False) -> SimulatedProblem:
        return self.problem


def _collection(values: dict[str, Any], environment: Environment, horizon: int) -> Collection:
    collection = validate(Collection, values)
    horizon, most = collection.horizon or horizon, MAX_IMAGE_STEPS if environment.has_pictures else MAX_STEPS
    if not horizon <= collection.steps <= most:
        raise FieldError(("steps",), f"must be from one episode, {horizon:,}, to the limit of {most:,}")
    if collection.random_steps > collection.steps:
        raise FieldError(("random_steps",), "these are part of `steps`, so cannot be more")
    if collection.augment and not environment.symmetries:
        raise FieldError(("augment",), f"{environment.name} has no symmetries to augment by")
    return collection

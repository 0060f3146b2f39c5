"""QRL's MountainCar: one generated dataset, scored from every start of the grid."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from gcbench.fields import Entry, Name
from gcbench.tasks.family import Family, Request, TaskPlan
from gcbench.tasks.mountain_car.dataset import DATASET_ID, HORIZON, RECIPE_DIGEST, collect
from gcbench.tasks.mountain_car.inspector import CarInspector
from gcbench.tasks.mountain_car.problem import PROTOCOLS, CarProblem
from gcbench.tasks.mountain_car.references import REFERENCES
from gcbench.tasks.sources import Mode, generated


class CarKeys(Entry):
    dataset: Name


@dataclass(frozen=True, kw_only=True)
class CarPlan(TaskPlan):
    horizon: int

    def describe(self, episodes: int) -> str:
        return f"{DATASET_ID}, horizon {self.horizon}, {' and '.join(self.protocols)}, from every start"

    def open(self, mode: Mode, dry_run: bool = False) -> CarProblem:
        """No hub has the data, so it is generated in every mode."""
        return CarProblem(generated(DATASET_ID, RECIPE_DIGEST, collect, dry_run), self.horizon)


class MountainCar(Family):
    keys = CarKeys
    references = REFERENCES

    def claims(self, keys: Mapping[str, Any]) -> bool:
        return str(keys.get("dataset")).strip() == DATASET_ID

    def plan(self, keys: CarKeys, request: Request) -> TaskPlan:
        return CarPlan(
            name=request.name,
            protocols=request.choose_protocols(PROTOCOLS),
            traits=frozenset({"discrete actions"}),
            references=REFERENCES,
            inspector=CarInspector(),
            horizon=request.horizon or HORIZON,
        )

    def listing(self) -> Iterator[tuple[str, str]]:
        yield DATASET_ID, f"protocols: {', '.join(PROTOCOLS)}; always generated"

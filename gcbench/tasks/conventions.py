"""Which family knows a dataset. One that knows any has a `conventions.py`, with its `CONVENTIONS`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import ClassVar, NamedTuple

from gcbench.data.conventions import Conventions
from gcbench.tasks.folders import modules_named


class Measured(NamedTuple):
    """The conditions under which published reference returns hold."""

    horizon: int
    dense: bool


@dataclass(frozen=True)
class FamilyConventions(Conventions):
    is_scored_as_it_says: bool = True  # false where a suite names an environment in place of the dataset's

    breadth: ClassVar[int] = 0  # of two families that claim a dataset, the narrower gets it
    # Its own environments, which any dataset may name: each entry point as stored, and where it is today.
    entry_points: ClassVar[Mapping[str, str]] = {}
    published_references: ClassVar[Mapping[tuple[float, float], Measured]] = {}

    def claims(self, dataset: str | Path) -> bool:
        return False

    def stand_in(self, dataset_id: str) -> str | None:
        """The id under which data is generated in this one's stead."""
        return None


@cache
def all_conventions() -> list[FamilyConventions]:
    found = [import_module(module).CONVENTIONS for module in modules_named("conventions")]
    return sorted(found, key=lambda conventions: conventions.breadth)


def conventions_for(dataset: str | Path) -> FamilyConventions:
    return next((each for each in all_conventions() if each.claims(dataset)), FamilyConventions())

"""The task family: the one interface through which the rest of gcbench meets a kind of task.

A family is a folder whose `family.py` defines one subclass of `Family`. It turns a suite's entry into a
`TaskPlan`, which opens as a `Problem` once the whole suite is known to be sound.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from gcbench.api.part import Trait
from gcbench.errors import describe_unknown
from gcbench.fields import Entry, FieldError
from gcbench.tasks.collection import Collection
from gcbench.tasks.environment import Environment
from gcbench.tasks.inspector import Inspector
from gcbench.tasks.problem import Problem
from gcbench.tasks.references import Random, Reference
from gcbench.tasks.sources import Mode, download_from_hub


@dataclass(frozen=True)
class Request:
    """What a suite says of a task, besides the family's own keys."""

    name: str
    folder: Path  # the suite's, from which paths start
    horizon: int | None
    protocols: list[str] | None

    def choose_protocols(self, known: Sequence[str], default: Sequence[str] = ()) -> list[str]:
        for protocol in self.protocols or ():
            if protocol not in known:
                raise FieldError(
                    ("protocols",), describe_unknown(f"protocol for {self.name}", protocol, known)
                )
        return list(dict.fromkeys(self.protocols or default or known))


@dataclass(frozen=True, kw_only=True)
class TaskPlan(ABC):
    """A task that has been checked. Making one fetches nothing."""

    name: str
    protocols: list[str]
    traits: frozenset[Trait] = frozenset({"continuous actions"})
    has_geometry: bool = True
    has_data: bool = True
    is_known: bool = True  # false until the dataset that names its simulator has been fetched
    simulator: Environment | None = None  # where online methods train, if they can
    collection: Collection | None = None  # how the other methods gather data there
    published_id: str | None = None  # of a dataset on the hub, for which generated data can stand in
    references: Mapping[str, type[Reference]] = field(default_factory=lambda: {"random": Random})
    inspector: Inspector = field(default_factory=Inspector)

    @abstractmethod
    def describe(self, episodes: int) -> str:
        """One line for `gcbench validate`."""

    def download(self) -> None:
        """Fetch what `published_id` names, or raise a `HubUnavailableError`."""
        download_from_hub(str(self.published_id))

    @abstractmethod
    def open(self, mode: Mode, dry_run: bool = False) -> Problem:
        """Fetch or make any data. A dry run does neither, and raises `NotStoredError` if it must."""


class Family(ABC):
    keys: ClassVar[type[Entry]] = Entry  # of a suite's task, besides those that every task has
    references: ClassVar[Mapping[str, type[Reference]]] = {"random": Random}
    breadth: ClassVar[int] = 0  # of two families that claim a task, the narrower gets it

    def claims(self, keys: Mapping[str, Any]) -> bool:
        """Whether a task with these keys, yet to be checked, is its own."""
        return False

    @abstractmethod
    def plan(self, keys: Any, request: Request) -> TaskPlan:
        """Raise a `FieldError` for a mistake, with the key as its place."""

    def listing(self) -> Iterator[tuple[str, str]]:
        """Titles and details for `gcbench list tasks`."""
        yield from ()

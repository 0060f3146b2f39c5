"""Rows that are not trained: they show what a score means."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from gcbench.api import Settings
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.problem import Problem
from gcbench.tasks.rollouts import Scored, random_policy


class Reference(Settings, ABC):
    """Its fields are the row's params. It may read the map, and is the same for every seed."""

    notes: ClassVar[list[str]] = []

    def check(self, problem: Any) -> None:
        """Raise an `InputError` if it cannot be scored here."""

    def has_row(self, protocol: str) -> bool:
        return True

    @abstractmethod
    def score(self, problem: Any, protocol: ProtocolSpec) -> Scored:
        """`problem` is one of its own family's."""


class Random(Reference):
    def score(self, problem: Problem, protocol: ProtocolSpec) -> Scored:
        return problem.roll_out(random_policy(problem.walks().actions.shape[1]), protocol)

"""A suite's task as the runner sees it: what a method may learn from, and the means to score a policy."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

from gcbench.data.datasets import Dataset
from gcbench.data.walks import Walks
from gcbench.results.records import DataSpec, ProtocolSpec
from gcbench.tasks.environment import Environment
from gcbench.tasks.rollouts import MakePolicy, Scored

type Split = Literal["report", "tune"]


class Problem(ABC):
    horizon: int
    discrete_actions = False  # of its dataset, whose walks then hold them one-hot

    @property
    @abstractmethod
    def data(self) -> DataSpec: ...

    @property
    def environment(self) -> Environment | None:
        """Where online methods train, if they can."""
        return None

    def identity(self) -> tuple[object, ...]:
        """All that offline training depends on."""
        return (self.data.digest,)

    @abstractmethod
    def walks(self) -> Walks: ...

    @abstractmethod
    def protocol(self, name: str, episodes: int, split: Split) -> ProtocolSpec: ...

    @abstractmethod
    def roll_out(self, make_policy: MakePolicy, protocol: ProtocolSpec, final: bool = True) -> Scored:
        """The protocol's episodes, the same for every policy. Those not `final` may take a faster road."""

    def notes(self, protocol: ProtocolSpec) -> list[str]:
        return []


@dataclass(frozen=True)
class DatasetProblem(Problem):
    dataset: Dataset
    horizon: int

    @property
    def data(self) -> DataSpec:
        return self.dataset.spec

    def walks(self) -> Walks:
        return self.dataset.walks()

"""The two kinds of work: training one stage, and scoring one cell of the table."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from gcbench.engine.code import Code
from gcbench.results.checkpoints import StageFolder
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import digest
from gcbench.results.records import CodeStamp, ProtocolSpec, Regime
from gcbench.tasks.problem import Problem
from gcbench.tasks.simulated import SimulatedProblem

# Generated data is known by its recipe, which says nothing of how it is read.
TRAINING_MODULES = {"gcbench.engine.stages", "gcbench.data.minari_reader", "gcbench.data.episodes"}


@dataclass(frozen=True, eq=False)
class Stage:
    """One learner, trained once and shared by every row that has the same id for it."""

    label: str
    problem: Problem
    code: Code
    config: dict[str, Any]
    seed: int
    parts: dict[str, Stage]  # handed to the learner under these names

    @property
    def is_online(self) -> bool:
        return "simulator" in self.code.learner.needs or isinstance(self.problem, SimulatedProblem)

    @cached_property
    def stamp(self) -> CodeStamp:
        """gcbench's code behind this stage and those before it."""
        own = [] if self.code.root else [str(self.code.module)]
        earlier = [module for part in self.needs for module in part.stamp.sources]
        return CodeStamp.of({*TRAINING_MODULES, *_task_modules(self.problem), *own, *earlier})

    @property
    def plugin(self) -> Code | None:
        return next((stage.code for stage in self.lineage if stage.code.root), None)

    @cached_property
    def variant(self) -> str:
        """All that decides the weights, except the seed."""
        parts = {name: part.variant for name, part in self.parts.items()}
        problem = self.problem.identity(), self.problem.horizon if self.is_online else None
        return digest(problem, self.code.digest, self.stamp.digest, self.config, parts)

    @cached_property
    def id(self) -> str:
        return digest(self.variant, self.seed)

    @property
    def needs(self) -> list[Stage]:
        return list(self.parts.values())

    @property
    def lineage(self) -> list[Stage]:
        """Every stage behind this one, once each, in an order to train them in; then this one."""
        return [*{stage.id: stage for part in self.needs for stage in part.lineage}.values(), self]

    def is_done(self, folder: ResultsFolder) -> bool:
        return StageFolder(folder.stage_path(self.id)).is_finished()


@dataclass(frozen=True, eq=False)
class Evaluation:
    suite: str
    task: str
    method: str
    seed: int
    problem: Problem
    protocol: ProtocolSpec
    algo: str
    policy: str
    params: dict[str, Any]
    regime: Regime
    notes: list[str]
    stage: Stage | None  # the one that acts; None for a reference row

    @property
    def label(self) -> str:
        return f"{self.task} / {self.method} / seed {self.seed}: {self.protocol.name}"

    @cached_property
    def stamp(self) -> CodeStamp:
        training = self.stage.stamp.sources if self.stage else []
        return CodeStamp.of({"gcbench.engine.evaluation", *_task_modules(self.problem), *training})

    @property
    def plugin(self) -> Code | None:
        return self.stage.plugin if self.stage else None

    @cached_property
    def variant(self) -> str:
        # Records carry their labels, so a renamed row is scored again. It is not trained again.
        labels = self.suite, self.task, self.method, self.algo
        acting = self.stage.variant if self.stage else self.params
        return digest(labels, self.problem.identity(), self.protocol.model_dump(), acting, self.stamp.digest)

    @cached_property
    def id(self) -> str:
        return digest(self.variant, self.seed)

    @property
    def needs(self) -> list[Stage]:
        return [self.stage] if self.stage else []

    def is_done(self, folder: ResultsFolder) -> bool:
        return folder.record(self.id) is not None


type Job = Stage | Evaluation


def _task_modules(problem: Problem) -> list[str]:
    return [type(each).__module__ for each in (problem, problem.environment) if each]

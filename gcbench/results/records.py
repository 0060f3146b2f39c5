"""The record of one evaluation. It holds raw returns; normalising waits until a report."""

import math
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, JsonValue, model_validator

from gcbench.results.ids import code_digest, files_digest
from gcbench.results.inputs import Inputs

FORMAT = 3  # earlier formats only lack fields, and are read as they are

SUCCESS_PROTOCOL = "success"  # its return is 1 if the goal was reached at any step, else 0

type Source = Literal["published", "generated", "local", "none"]
# offline: the dataset alone. online: trained in the simulator. reference: untrained, and may read the map.
# external: trained outside gcbench, on unknown data.
type Regime = Literal["offline", "online", "external", "reference"]

Count = Annotated[int, Field(ge=0, lt=2**63)]
PositiveCount = Annotated[int, Field(gt=0, lt=2**63)]
PathText = Annotated[str, Field(pattern=r"^[^\x00]*$")]


class Stored(BaseModel):
    model_config = ConfigDict(frozen=True, ser_json_inf_nan="constants")


class DataSpec(Stored):
    source: Source
    name: str  # a Minari id or a file name; without data, the simulator
    digest: str  # of the recipe for generated data, else of the contents


class ProtocolSpec(Stored):
    name: str
    horizon: PositiveCount
    radius: FiniteFloat | None  # None where the environment judges success itself
    episodes: Count
    split: Literal["report", "tune"] = "report"  # the two splits draw their episodes apart
    references: tuple[FiniteFloat, FiniteFloat] | None  # the returns that score 0 and 100

    @property
    def counts_success(self) -> bool:
        """Whether its score is the percentage of episodes that reached their goal."""
        return self.name == SUCCESS_PROTOCOL or (self.radius is None and self.references == (0, 1))

    def score(self, mean_return: float) -> float:
        """The normalized score, never clipped. Without references it is the raw return."""
        if self.references is None:
            return mean_return
        low, high = self.references
        return 100 * (mean_return - low) / (high - low) if high != low else math.nan


class Outcomes(Stored):
    """One entry per episode or, given `counts`, per group of episodes that went alike."""

    returns: list[float]
    steps_to_goal: list[Count | None]  # None: never reached
    ended_at_goal: list[bool]
    counts: list[PositiveCount] | None = None

    @model_validator(mode="after")
    def _require_equal_lengths(self) -> Self:
        columns = self.steps_to_goal, self.ended_at_goal, self.counts
        if any(column is not None and len(column) != len(self.returns) for column in columns):
            raise ValueError("its lists differ in length")
        return self

    def mean(self, values: Sequence[float | None]) -> float | None:
        """Over the episodes that have a value, if any does."""
        if self.counts is None:
            known = [value for value in values if value is not None]
            return sum(known) / len(known) if known else None
        pairs = [
            (value, count) for value, count in zip(values, self.counts, strict=True) if value is not None
        ]
        return fmean(*zip(*pairs, strict=True)) if pairs else None

    @property
    def mean_return(self) -> float:
        try:
            return self.mean(self.returns) or 0.0
        except OverflowError, ValueError:  # what an exact sum makes of infinities
            return math.nan

    @property
    def success(self) -> float:
        return self.mean([steps is not None for steps in self.steps_to_goal]) or 0.0


class Cost(Stored):
    updates: Count = 0
    cpu_seconds: FiniteFloat = 0.0
    env_steps: Count = 0

    def __add__(self, other: Cost) -> Cost:
        return Cost(
            updates=self.updates + other.updates,
            cpu_seconds=self.cpu_seconds + other.cpu_seconds,
            env_steps=self.env_steps + other.env_steps,
        )


class CurvePoint(Stored):
    cost: Cost  # all the training up to this checkpoint, earlier stages included
    mean_return: float
    success: float


class ValueAccuracy(Stored):
    """A critic's distances against the oracle's, on dataset states."""

    rank_correlation: float
    relative_error: float  # the median of |learned - true| / true


class CodeStamp(Stored):
    sources: list[str]  # gcbench's modules, without plug-ins
    digest: str

    @classmethod
    def of(cls, modules: set[str]) -> CodeStamp:
        return cls(sources=sorted(modules), digest=code_digest(*sorted(modules)))

    @property
    def is_current(self) -> bool:
        try:
            return code_digest(*self.sources) == self.digest
        except OSError, ValueError:  # no such module, or no module's name at all
            return False


class PluginStamp(Stored):
    """Paths are relative to the results folder, so that a project can be moved or copied."""

    file: PathText
    root: PathText  # of its own imports
    digest: str

    def has_changed(self, folder: Path) -> bool:
        """False if its file is not found, as when the results were moved without it."""
        file, root = (folder / self.file).resolve(), (folder / self.root).resolve()
        try:
            return file.is_file() and files_digest([file], root) != self.digest
        except SyntaxError:
            return True


class Record(Stored):
    format: int = FORMAT
    id: str
    suite: str
    task: str
    method: str
    seed: int
    protocol: ProtocolSpec
    data: DataSpec
    maze: str | None  # rows joined by "/"
    algo: str
    policy: str
    params: dict[str, JsonValue]  # every setting, resolved
    regime: Regime
    as_published: bool = False  # its paper's losses and actor, if not its size; `notes` has any departure
    notes: list[str]  # what any table that shows this row must say of it
    cost: Cost  # all the training behind the row, shared stages included
    outcomes: Outcomes  # of the last checkpoint
    curve: list[CurvePoint] = Field(default_factory=list)
    value_accuracy: ValueAccuracy | None = None
    stage: str | None = None  # the training id of the weights that acted
    code: CodeStamp
    plugin: PluginStamp | None = None
    versions: dict[str, str]
    inputs: Inputs = Field(default_factory=Inputs)
    # Its path from the results folder, if `inputs` has any files: their paths start beside it.
    suite_file: str | None = None
    precision: str = "float32"  # the lowest of its stages' matrix products

    def is_stale(self, folder: Path) -> bool:
        """Whether code or files behind it have changed. A user's are skipped if the results were moved."""
        if not self.code.is_current or (self.plugin and self.plugin.has_changed(folder)):
            return True
        suite = (folder / self.suite_file).resolve() if self.suite_file else None
        return bool(suite and suite.is_file() and self.inputs.changed_file(suite.parent))

    @property
    def score(self) -> float:
        return self.protocol.score(self.outcomes.mean_return)

"""The baseline file: each seed's score, and the settings under which it was measured."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, FiniteFloat, ValidationError

from gcbench import __version__
from gcbench.errors import InputError, NotComparableError
from gcbench.report.runs import Run, Sample, group_by, name_seeds
from gcbench.report.setting import Setting
from gcbench.report.table import printable
from gcbench.results.atomic import write_text
from gcbench.results.records import Stored

FORMAT = 1
DECIMALS = 3

SeedScores = Annotated[dict[int, FiniteFloat], Field(min_length=1)]


class Group(Stored):
    """The methods that share a task, a protocol and a setting."""

    suite: str
    task: str
    protocol: str
    setting: Setting
    scores: dict[str, SeedScores] = Field(min_length=1)  # by method


class Versioned(Stored):
    format: int


class Baseline(Versioned):
    gcbench: str
    groups: list[Group] = Field(min_length=1)

    @classmethod
    def of(cls, runs: list[Run]) -> Baseline:
        """Refuses unfinished results: a baseline of the surviving seeds would be biased."""
        groups: dict[tuple[str, str, str, Setting], dict[str, dict[int, float]]] = {}
        for (suite, task, protocol, method), sample in samples_of(runs).items():
            if problem := describe_gaps(sample):
                raise NotComparableError(
                    printable(f"no baseline: {method} on {task} ({protocol}): {problem}")
                )
            scores = {record.seed: round(record.score, DECIMALS) for record in sample.records}
            groups.setdefault((suite, task, protocol, Setting.of(sample.records[0])), {})[method] = scores
        return cls(
            format=FORMAT,
            gcbench=__version__,
            groups=[
                Group(suite=suite, task=task, protocol=protocol, setting=setting, scores=scores)
                for (suite, task, protocol, setting), scores in groups.items()
            ],
        )

    @classmethod
    def load(cls, path: Path) -> Baseline:
        if not path.exists():
            raise InputError(f"there is no baseline at {path}; `gcbench baseline DIR -o {path}` writes one")
        contents = path.read_bytes()
        try:
            if (found := Versioned.model_validate_json(contents).format) != FORMAT:
                raise InputError(
                    f"{path} has baseline format {found}, and this gcbench reads format {FORMAT}"
                )
            return cls.model_validate_json(contents)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            raise InputError(printable(f"{path} is not a gcbench baseline ({cause})")) from None

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json(indent=2) + "\n")


def samples_of(runs: list[Run]) -> dict[tuple[str, str, str, str], Sample]:
    """By suite, task, protocol and method."""
    cells = group_by(runs, lambda run: (run.suite, run.task, run.protocol, run.method))
    return {key: Sample(seeds) for key, seeds in cells.items()}


def describe_gaps(sample: Sample) -> str:
    """Why these seeds are no whole result, or nothing if they are one."""
    gaps = sample.describe_failures()
    if missing := sample.seeds("missing"):
        gaps.append(f"{name_seeds(missing)} missing")
    if len({(run.setting, run.recipe) for run in sample.runs if run.record}) > 1:
        gaps.append("its seeds were made by different code or settings")
    return "; ".join(gaps)

"""The baseline file: each seed's score and value accuracy, and the settings behind them."""

import math
from pathlib import Path
from typing import Annotated, Self

from pydantic import ConfigDict, Field, FiniteFloat, ValidationError, model_validator

from gcbench import __version__
from gcbench.errors import InputError, NotComparableError
from gcbench.report.runs import MAX_SCORE, Run, Sample, group_by, name_seeds
from gcbench.report.setting import Setting
from gcbench.results.atomic import write_text
from gcbench.results.records import Record, Stored
from gcbench.text import printable

FORMAT = 2  # 1 lacks `rank_correlations`, and is read as it is
DECIMALS = 3

SeedScores = Annotated[
    dict[int, Annotated[FiniteFloat, Field(ge=-MAX_SCORE, le=MAX_SCORE)]], Field(min_length=1)
]
SeedCorrelations = dict[int, Annotated[FiniteFloat, Field(ge=-1, le=1)]]


class Group(Stored):
    """The methods that share a task, a protocol and a setting."""

    model_config = ConfigDict(extra="forbid")  # a misspelt field would go unjudged

    suite: str
    task: str
    protocol: str
    setting: Setting
    scores: dict[str, SeedScores] = Field(min_length=1)  # by method
    rank_correlations: dict[str, SeedCorrelations] = Field(default_factory=dict)  # of those with a critic

    @model_validator(mode="after")
    def _require_same_seeds(self) -> Self:
        for method, correlations in self.rank_correlations.items():
            if correlations.keys() != self.scores.get(method, {}).keys():
                raise ValueError(f"the rank correlations of {method} are not of its scores' seeds")
        return self


class Versioned(Stored):
    format: int


class Baseline(Versioned):
    gcbench: str
    groups: list[Group] = Field(min_length=1)

    @model_validator(mode="after")
    def _require_distinct_rows(self) -> Self:
        rows = [(each.suite, each.task, each.protocol, name) for each in self.groups for name in each.scores]
        if len(set(rows)) < len(rows):
            raise ValueError("a row is listed twice")
        return self

    @classmethod
    def of(cls, runs: list[Run]) -> Baseline:
        """Refuses unfinished results: a baseline of the surviving seeds would be biased."""
        groups: dict[tuple[str, str, str, Setting], dict[str, list[Record]]] = {}
        for (suite, task, protocol, method), sample in samples_of(runs).items():
            if problem := describe_gaps(sample):
                raise NotComparableError(
                    printable(f"no baseline: {method} on {task} ({protocol}): {problem}")
                )
            records = sample.records
            groups.setdefault((suite, task, protocol, Setting.of(records[0])), {})[method] = records
        return cls(
            format=FORMAT,
            gcbench=__version__,
            groups=[_group(*key, rows) for key, rows in groups.items()],
        )

    @classmethod
    def load(cls, path: Path) -> Baseline:
        if not path.exists():
            raise InputError(f"there is no baseline at {path}; `gcbench baseline DIR -o {path}` writes one")
        contents = path.read_bytes()
        try:
            if (found := Versioned.model_validate_json(contents).format) not in range(1, FORMAT + 1):
                raise InputError(f"{path} has baseline format {found}, and this gcbench reads 1 to {FORMAT}")
            return cls.model_validate_json(contents)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
            raise InputError(printable(f"{path} is not a gcbench baseline ({cause})")) from None

    def save(self, path: Path) -> None:
        write_text(path, self.model_dump_json(indent=2) + "\n")


def _group(suite: str, task: str, protocol: str, setting: Setting, rows: dict[str, list[Record]]) -> Group:
    scores, correlations = {}, {}
    for method, records in rows.items():
        scores[method] = {record.seed: round(record.score, DECIMALS) for record in records}
        if measured := rank_correlations(records):
            correlations[method] = {seed: round(each, DECIMALS + 2) for seed, each in measured.items()}
    return Group(
        suite=suite,
        task=task,
        protocol=protocol,
        setting=setting,
        scores=scores,
        rank_correlations=correlations,
    )


def rank_correlations(records: list[Record]) -> dict[int, float]:
    """By seed, if every seed has one. A critic that gives NaN ranks nothing."""
    found = {each.seed: each.value_accuracy.rank_correlation for each in records if each.value_accuracy}
    if len(found) < len(records):
        return {}
    return {seed: max(-1, min(each, 1)) if math.isfinite(each) else 0 for seed, each in found.items()}


def samples_of(runs: list[Run]) -> dict[tuple[str, str, str, str], Sample]:
    """By suite, task, protocol and method."""
    rows = group_by(runs, lambda run: (run.suite, run.task, run.protocol, run.method))
    return {key: Sample(seeds) for key, seeds in rows.items()}


def describe_gaps(sample: Sample) -> str:
    """Why these seeds are no whole result, or nothing if they are one."""
    gaps = sample.describe_failures()
    if any(run.standing == "pending" for run in sample.runs):
        gaps.append("the latest run was refused, was stopped or is still going; run the suite to its end")
    if missing := sample.seeds("missing"):
        gaps.append(f"{name_seeds(missing)} missing")
    if len({(run.setting, run.recipe) for run in sample.runs if run.record}) > 1:
        gaps.append("its seeds were made by different code or settings")
    return "; ".join(gaps)

"""The cells of one or more results folders, each counted once."""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from gcbench.errors import InputError, describe_unknown
from gcbench.report.setting import Setting, recipe_of
from gcbench.results.folder import Cell, ResultsFolder
from gcbench.results.ids import digest
from gcbench.results.records import Record


@dataclass(frozen=True)
class Run(Cell):
    """A cell and where it came from. A record here has a finite score, and a failure is one line."""

    folder: Path
    variant: str  # the manifest's digest of the row, which unfinished runs have too

    @property
    def status(self) -> Literal["done", "failed", "missing"]:
        return "done" if self.record else "missing" if self.failure is None else "failed"

    @property
    def is_stale(self) -> bool:
        """Whether the code behind its record has changed since."""
        if not self.record:
            return False
        plugin = self.record.plugin
        return not self.record.code.is_current or bool(plugin and plugin.has_changed(self.folder))

    @cached_property
    def setting(self) -> Setting | None:
        return Setting.of(self.record) if self.record else None

    @cached_property
    def recipe(self) -> str | None:
        return digest(recipe_of(self.record)) if self.record else None


@dataclass(frozen=True)
class Sample:
    """The seeds of one method on one task."""

    runs: list[Run]

    @cached_property
    def records(self) -> list[Record]:
        return [run.record for run in self.runs if run.record]

    @property
    def shortfall(self) -> str:
        """Nothing if every seed is done, else "(2/3)", "failed" or "missing"."""
        if not self.records:
            return "failed" if self.seeds("failed") else "missing"
        return f"({len(self.records)}/{len(self.runs)})" if len(self.records) < len(self.runs) else ""

    def seeds(self, status: str) -> list[int]:
        return [run.seed for run in self.runs if run.status == status]

    def describe_failures(self) -> list[str]:
        failed = group_by((run for run in self.runs if run.status == "failed"), lambda run: run.failure)
        return [f"{name_seeds(run.seed for run in runs)} failed: {cause}" for cause, runs in failed.items()]


def read_folder(path: Path) -> list[Run]:
    if not path.is_dir():
        raise InputError(f"{path} is not a folder")
    folder = ResultsFolder(path)
    cells = folder.cells()
    variants = {row.key: row.variant for row in folder.manifest().rows}
    return [
        _vetted(
            Run(
                **vars(cell), folder=path, variant=variants[cell.suite, cell.task, cell.method, cell.protocol]
            )
        )
        for cell in cells
    ]


def load_runs(paths: Sequence[Path]) -> list[Run]:
    """Merge folders. A cell that is finished in any of them is finished."""
    runs: list[Run] = []
    for path in paths:
        found = read_folder(path)
        if not found:
            raise InputError(f"{path} holds no results; `gcbench run SUITE --out {path}` makes some")
        runs += found
    merged: list[Run] = []
    for copies in group_by(
        runs, lambda r: (r.suite, r.task, r.method, r.protocol, r.seed, r.variant)
    ).values():
        finished = group_by((run for run in copies if run.record), lambda run: (run.setting, run.recipe))
        merged += [same[0] for same in finished.values()] or [max(copies, key=lambda r: r.status == "failed")]
    return merged


def select(runs: list[Run], **wanted: Sequence[object] | None) -> list[Run]:
    """Keep the runs whose fields have these values, as in `select(runs, task=["large"], method=None)`."""
    kept = runs
    for field, values in wanted.items():
        known = dict.fromkeys(str(getattr(run, field)) for run in runs)
        for value in map(str, values or ()):
            if value not in known:
                raise InputError(describe_unknown(field, value, known))
        kept = [run for run in kept if not values or getattr(run, field) in values]
    if not kept:
        raise InputError(f"no result matches all of {', '.join(f'--{f}' for f in wanted if wanted[f])}")
    return kept


def describe_stale(runs: list[Run]) -> list[str]:
    """A warning, if any is due."""
    rows = group_by((run for run in runs if run.record), lambda run: (run.folder, run.variant)).values()
    names = dict.fromkeys(first.method for first, *_ in rows if first.is_stale)
    return [f"the code behind {', '.join(names)} has changed since these results were made"] if names else []


def group_by[Key: Hashable](runs: Iterable[Run], key: Callable[[Run], Key]) -> dict[Key, list[Run]]:
    """Groups come in the order of their first members."""
    groups: dict[Key, list[Run]] = {}
    for run in runs:
        groups.setdefault(key(run), []).append(run)
    return groups


def name_seeds(seeds: Iterable[int]) -> str:
    """For example "seed 3", "seeds 0, 2" or "seeds 0-4"."""
    ordered = sorted(set(seeds))
    if len(ordered) > 2 and ordered[-1] - ordered[0] == len(ordered) - 1:
        return f"seeds {ordered[0]}-{ordered[-1]}"
    return f"seed{'s' * (len(ordered) > 1)} {', '.join(map(str, ordered))}"


def _vetted(run: Run) -> Run:
    if run.record and not (run.record.outcomes.returns and math.isfinite(run.record.score)):
        return replace(run, record=None, failure="its mean return is not a finite number")
    if run.failure is not None:
        return replace(run, failure=run.failure.strip().partition("\n")[0] or "no cause was recorded")
    return run

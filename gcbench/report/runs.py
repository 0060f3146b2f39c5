"""The cells of one or more results folders, each counted once."""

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

MAX_SCORE = 1e12  # beyond any task's, and far from overflowing a variance
SUPERSEDED_NOTE = "From an earlier run: the row has since been run with other settings or code."


@dataclass(frozen=True)
class Run(Cell):
    """A cell and where it came from. A record here has a finite score, and a failure is one line."""

    folder: Path
    dissent: str = ""  # how its folder contradicts another on this row, if it does

    @property
    def status(self) -> Literal["done", "failed", "missing"]:
        return "done" if self.record else "missing" if self.failure is None else "failed"

    @property
    def is_stale(self) -> bool:
        """Whether the code or files behind its record have changed since."""
        return bool(self.record and self.record.is_stale(self.folder))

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
    return [_vetted(Run(**vars(cell), folder=path)) for cell in ResultsFolder(path).cells(superseded=True)]


def latest_runs(path: Path) -> list[Run]:
    """What the latest run of each suite in the folder asked for, and nothing that is left over."""
    return [run for run in read_folder(path) if run.standing in ("current", "pending")]


def load_runs(paths: Sequence[Path]) -> list[Run]:
    """Merge folders. A cell that is finished in any of them is finished."""
    runs: list[Run] = []
    for path in paths:
        found = read_folder(path)
        if not found:
            raise InputError(f"{path} holds no results; `gcbench run SUITE --out {path}` makes some")
        runs += found
    runs, merged = _part_dissenters(runs), list[Run]()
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
    names = dict.fromkeys(run.method for run in runs if run.is_stale)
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


def _part_dissenters(runs: list[Run]) -> list[Run]:
    """Folders that disagree on a seed were not made alike, so none of that row's seeds pool across them."""

    def row_of(run: Run) -> Hashable:
        return run.suite, run.task, run.method, run.protocol, run.variant

    camps: dict[Hashable, list[dict[Hashable, Run]]] = {}
    apart: dict[Hashable, tuple[int, str]] = {}
    for (row, folder), own in group_by(runs, lambda run: (row_of(run), run.folder)).items():
        done: dict[Hashable, Run] = {(run.seed, run.setting, run.recipe): run for run in own if run.record}
        known = camps.setdefault(row, [])
        clashes = [_describe_clash(done, camp) for camp in known]
        if all(clashes):
            known.append({})
        number = [*clashes, ""].index("")
        known[number] |= done
        if number:
            apart[row, folder] = number, clashes[0]

    def parted(run: Run) -> Run:
        number, dissent = apart.get((row_of(run), run.folder), (0, ""))
        return replace(run, variant=f"{run.variant}+{number}", dissent=dissent) if number else run

    return list(map(parted, runs))


def _describe_clash(ours: dict[Hashable, Run], theirs: dict[Hashable, Run]) -> str:
    for key, run in ours.items():
        other = theirs.get(key)
        if other and other.record and run.record and other.record.outcomes != run.record.outcomes:
            return (
                f"the episodes of seed {run.seed} on {run.task} (a score of {run.record.score:.1f} in "
                f"{run.folder} against {other.record.score:.1f} in {other.folder})"
            )
    return ""


def _vetted(run: Run) -> Run:
    if run.record and not (run.record.outcomes.returns and abs(run.record.score) < MAX_SCORE):
        return replace(run, record=None, failure="its mean return is not a finite number")
    if run.record and run.standing == "superseded":
        notes = [*run.record.notes, SUPERSEDED_NOTE]
        return replace(run, record=run.record.model_copy(update={"notes": notes}))
    if run.failure is not None:
        return replace(run, failure=run.failure.strip().partition("\n")[0] or "no cause was recorded")
    return run

"""The cells of one or more results folders, each counted once."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from gcbench.errors import InputError, describe_unknown
from gcbench.fields import normal_name
from gcbench.report.setting import Setting, recipe_of
from gcbench.results.folder import Cell, ResultsFolder, describe_variation
from gcbench.results.ids import digest
from gcbench.results.records import Record

MAX_SCORE = 1e12  # beyond any task's, and far from overflowing a variance
SHIPPED_MARK = " (shipped)"
SUPERSEDED_NOTE = "From an earlier run: the row has since been run with other settings or code."


@dataclass(frozen=True)
class Run(Cell):
    """A cell and where it came from. A record here has a finite score, and a failure is one line."""

    folder: Path
    dissent: str = ""  # how its folder contradicts another on this row, if it does
    is_shipped: bool = False  # a reference result beside a user's own; its method then ends in `SHIPPED_MARK`
    renames: Mapping[str, str] = field(default_factory=dict)  # the command line's labels, by name

    @property
    def plain_name(self) -> str:
        return self.method.removesuffix(SHIPPED_MARK) if self.is_shipped else self.method

    @property
    def entry_name(self) -> str:
        """Its method's name in the suite, which may stand for several rows."""
        return self.naming.ablation or self.plain_name

    @property
    def entry_label(self) -> str:
        return self.renames.get(self.entry_name) or self.naming.method or self.entry_name

    @property
    def label(self) -> str:
        renamed = self.renames.get(self.method) or self.renames.get(self.plain_name)
        return renamed or self.label_with(self.naming.varied)

    @property
    def task_label(self) -> str:
        return self.renames.get(self.task) or self.naming.task or self.task

    def label_with(self, varied: Mapping[str, JsonValue]) -> str:
        return describe_variation(self.entry_label, {self.renames.get(k, k): v for k, v in varied.items()})

    def names(self, kind: str) -> list[str]:
        """The names by which a filter of this kind, such as "method" or "task", selects it."""
        if kind == "method":
            return [self.method, self.plain_name, self.entry_name]
        return [str(getattr(self, kind))]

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
    for kind, values in wanted.items():
        known = dict.fromkeys(name for run in runs for name in run.names(kind)[-2:])
        names = [normal_name(str(value)) for value in values or ()]
        for name in names:
            if not any(name in run.names(kind) for run in runs):
                raise InputError(describe_unknown(kind, name, known))
        kept = [run for run in kept if not names or {*names} & {*run.names(kind)}]
    if not kept:
        raise InputError(f"no result matches all of {', '.join(f'--{f}' for f in wanted if wanted[f])}")
    return kept


def renamed(runs: list[Run], renames: Sequence[str]) -> list[Run]:
    """Each is NAME=LABEL, of a method, task, protocol or varied param. Either side may hold a `=`."""
    known = {
        name: None for run in runs for kind in ("method", "task", "protocol") for name in run.names(kind)
    }
    known |= {key: None for run in runs for key in run.naming.varied}
    labels = {}
    for text in map(normal_name, renames):
        name = max((name for name in known if text.startswith(f"{name}=")), key=len, default=None)
        if name is None and "=" in text:
            raise InputError(f"--rename: {describe_unknown('name', text.partition('=')[0], known)}")
        if name is None or not (label := text.removeprefix(f"{name}=").strip()):
            raise InputError(f"--rename {text}: expected NAME=LABEL")
        labels[name] = label
    return [replace(run, renames=labels) for run in runs] if labels else runs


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

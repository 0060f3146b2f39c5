"""The reference results that come with gcbench, and how they are put beside a user's own."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from gcbench.errors import InputError
from gcbench.fields import normal_name
from gcbench.report.runs import SHIPPED_MARK, Run, group_by, read_folder
from gcbench.report.setting import Setting, describe_differences
from gcbench.results.folder import ResultsFolder
from gcbench.results.packaged import packaged
from gcbench.results.records import Record

SHIPPED = packaged("results/reference")
MAIN_SUITE = "offline_maze2d"


def holds_only_shipped(path: Path) -> bool:
    """Whether this is a checkout's results folder, in which nothing has been run yet."""
    return (
        ResultsFolder(path / "reference").manifest_path.exists()
        and not ResultsFolder(path).manifest_path.exists()
    )


def with_shipped(
    runs: list[Run], named: Collection[str] = (), full: bool = False
) -> tuple[list[Run], list[str]]:
    """Add the shipped runs that met the same problem, as rows of their own. Also says where none did.

    Unless `full`, those are the rows of the problem's main suite, and any that are `named`.
    """
    shipped = group_by(read_folder(SHIPPED), lambda run: (run.protocol, run.setting))
    added: list[Run] = []
    gaps: list[str] = []
    finished = (run for run in runs if run.record)
    for own in group_by(finished, lambda run: (run.suite, run.task, run.protocol, run.setting)).values():
        if not (alike := shipped.get((own[0].protocol, own[0].setting))):
            gaps.append(_describe_gap(own[0], [first for first, *_ in shipped.values()]))
            continue
        main = _main_suite(alike)
        for namesakes in group_by(alike, lambda run: run.method).values():
            # A row such as `random` is in several suites.
            suites = group_by(namesakes, lambda run: run.suite)
            row = [_as_neighbour(run, own[0]) for run in suites.get(main) or suites[namesakes[0].suite]]
            is_named = any(normal_name(name) in row[0].names("method") for name in named)
            if (full or main in suites or is_named) and not _repeats_a_reference(row[0], own):
                added += row
    if not added and (gaps or not any(run.record for run in runs)):
        raise InputError("\n".join(dict.fromkeys(gaps)) or "--with-reference needs a finished run to compare")
    return runs + added, list(dict.fromkeys(gaps))


def _main_suite(alike: list[Run]) -> str:
    """gcbench's own main suite if it has this problem, else the one with most methods on it."""
    suites = group_by(alike, lambda run: run.suite)
    return max(
        suites, key=lambda suite: (suite == MAIN_SUITE, len({run.entry_name for run in suites[suite]}))
    )


def _repeats_a_reference(shipped: Run, own: list[Run]) -> bool:
    """An untrained row that the user has too would only stand there twice."""
    theirs = shipped.record
    return any(
        ours
        and theirs
        and ours.regime == "reference"
        and (ours.method, ours.outcomes) == (theirs.method, theirs.outcomes)
        for ours in (run.record for run in own)
    )


def _as_neighbour(run: Run, own: Run) -> Run:
    assert run.record
    note = f"A reference result, shipped with gcbench and made by version {run.record.versions['gcbench']}."
    record = run.record.model_copy(update={"notes": [*run.record.notes, note]})
    naming = run.naming.model_copy(update={"task": own.naming.task})
    method = run.method + SHIPPED_MARK
    return replace(
        run, suite=own.suite, task=own.task, method=method, record=record, naming=naming, is_shipped=True
    )


def _describe_gap(own: Run, shipped: list[Run]) -> str:
    assert own.record
    ours, lack = Setting.of(own.record), f"no reference results for {own.task}"
    for other in shipped:
        if other.record and other.protocol == own.protocol and _ground(other.record) == _ground(own.record):
            theirs = Setting.of(other.record)
            if theirs.data == "generated" != ours.data:
                return (
                    f"{lack} on {ours.data} data: they are on generated data. To compare on that, "
                    "run the suite with `--data generate` and another `--out`"
                )
            differences = describe_differences(dict(ours), dict(theirs))
            return (
                f"{lack} under {own.protocol}: it differs from them in {differences}. "
                f"To compare, give it the settings of {other.task} in the bundled suite {other.suite}"
            )
    return f"{lack} under {own.protocol}"


def _ground(record: Record) -> str:
    """The maze, or else the dataset or simulator."""
    return record.maze or record.data.name.partition(" for ")[0]

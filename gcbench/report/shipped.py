"""The reference results that come with gcbench, and how they are put beside a user's own."""

from dataclasses import replace
from pathlib import Path

from gcbench.errors import InputError
from gcbench.report.runs import Run, group_by, read_folder
from gcbench.report.setting import Setting, describe_differences
from gcbench.results.folder import ResultsFolder
from gcbench.results.packaged import packaged
from gcbench.results.records import Record

SHIPPED = packaged("results/reference")


def holds_only_shipped(path: Path) -> bool:
    """Whether this is a checkout's results folder, in which nothing has been run yet."""
    return (
        ResultsFolder(path / "reference").manifest_path.exists()
        and not ResultsFolder(path).manifest_path.exists()
    )


def with_shipped(runs: list[Run]) -> tuple[list[Run], list[str]]:
    """Add the shipped runs that met the same problem, as rows of their own. Also says where none did."""
    shipped = group_by(read_folder(SHIPPED), lambda run: (run.protocol, run.setting))
    added: list[Run] = []
    gaps: list[str] = []
    finished = (run for run in runs if run.record)
    for own, *_ in group_by(finished, lambda run: (run.suite, run.task, run.protocol, run.setting)).values():
        for namesakes in group_by(
            shipped.get((own.protocol, own.setting), []), lambda run: run.method
        ).values():
            # A row such as `random` is in several suites.
            added += [_as_neighbour(run, own) for run in namesakes if run.suite == namesakes[0].suite]
        if (own.protocol, own.setting) not in shipped:
            gaps.append(_describe_gap(own, [first for first, *_ in shipped.values()]))
    if not added:
        raise InputError("\n".join(dict.fromkeys(gaps)) or "--with-reference needs a finished run to compare")
    return runs + added, list(dict.fromkeys(gaps))


def _as_neighbour(run: Run, own: Run) -> Run:
    assert run.record
    note = f"A reference result, shipped with gcbench and made by version {run.record.versions['gcbench']}."
    record = run.record.model_copy(update={"notes": [*run.record.notes, note]})
    return replace(run, suite=own.suite, task=own.task, method=f"{run.method} (shipped)", record=record)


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

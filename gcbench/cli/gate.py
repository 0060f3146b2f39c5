"""`gcbench baseline` and `gcbench check`."""

import math
import traceback
from pathlib import Path
from typing import Annotated

import typer

from gcbench.cli.report import Methods, Protocols, Tasks, deliver, warn
from gcbench.errors import InputError, NotComparableError
from gcbench.report.options import DEFAULT_TOLERANCE

Folder = Annotated[Path, typer.Argument(metavar="DIR", help="A results folder.")]


def baseline(
    folder: Folder,
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The JSON file to write.")],
    tasks: Tasks = None,
    methods: Methods = None,
    protocols: Protocols = None,
) -> None:
    """Store the latest run's results as the baseline for `gcbench check`."""
    from gcbench.report.gate.baseline import Baseline
    from gcbench.report.runs import describe_stale, latest_runs, select

    runs = latest_runs(folder)
    if not runs:
        raise NotComparableError(f"no baseline: {folder} holds no results")
    runs = select(runs, task=tasks, method=methods, protocol=protocols)
    stored = Baseline.of(runs)
    stored.save(output)
    warn(describe_stale(runs))
    seeds = [len(scores) for group in stored.groups for scores in group.scores.values()]
    if min(seeds) < 3:
        warn(["with fewer than 3 seeds in a row, only a very large drop can be told from seed noise"])
    print(f"Wrote {output}: {sum(seeds)} scores in {len(seeds)} rows.")


def check(
    folder: Folder,
    baseline: Annotated[Path, typer.Option(dir_okay=False, help="A file from `gcbench baseline`.")],
    tolerance: Annotated[
        float, typer.Option(metavar="POINTS", help="A drop of up to this many score points always passes.")
    ] = DEFAULT_TOLERANCE,
    summary: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Also write the Markdown summary here.")
    ] = None,
    junit: Annotated[Path | None, typer.Option(dir_okay=False, help="Write JUnit XML here.")] = None,
) -> None:
    """Compare the latest run's results with a baseline.

    Exits with 0 for a pass, 1 for a regression, 2 for bad usage, and 3 for results that are incomplete or
    not comparable.
    """
    if not 0 <= tolerance < math.inf:
        raise InputError(f"--tolerance must be a finite number that is not negative, not {tolerance}")
    try:
        code = _check(folder, baseline, tolerance, summary, junit)
    except InputError, OSError:
        raise
    except Exception as error:  # Python would exit with 1, which means a regression
        place = traceback.extract_tb(error.__traceback__)[-1]
        raise NotComparableError(
            f"the check could not be made: {error!r} at {Path(place.filename).name}, line {place.lineno}"
        ) from error
    raise typer.Exit(code)


def _check(folder: Path, baseline: Path, tolerance: float, summary: Path | None, junit: Path | None) -> int:
    from gcbench.report.gate import check as gate
    from gcbench.report.gate.baseline import Baseline
    from gcbench.report.gate.output import junit_xml, markdown_summary
    from gcbench.report.runs import latest_runs

    findings = gate.check(latest_runs(folder), Baseline.load(baseline), tolerance)
    text = markdown_summary(findings)
    if summary:
        deliver(text, summary)
    if junit:
        deliver(junit_xml(findings), junit)
    deliver(text, None)
    return gate.exit_code(findings)

"""Running a suite, and reading its results, from Python."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from gcbench.engine.devices import Device
from gcbench.execute.run import Execution, run_suite
from gcbench.execute.work import Workplace
from gcbench.report.frame import results_frame
from gcbench.report.summary import write_summary
from gcbench.results.attempts import begin_attempt
from gcbench.results.folder import ResultsFolder
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices
from gcbench.tasks.sources import Mode


class FailedJobsError(RuntimeError):
    """Some cells failed. The rest are stored, and `load_results` reads them."""


def run(
    suite: str | Path,
    out: str | Path = "results",
    *,
    tasks: Sequence[str] = (),
    methods: Sequence[str] = (),
    seeds: Sequence[int] = (),
    params: Mapping[str, Any] | None = None,
    episodes: int | None = None,
    data: Mode = "auto",
    jobs: int | None = None,
    device: Device = "auto",
    force: bool = False,
) -> pd.DataFrame:
    """Do what `gcbench run` does, and return the folder's results."""
    begin_attempt(out, suite, tasks, methods)
    choices = Choices(tasks, methods, seeds, dict(params or {}), episodes, data)
    place = Workplace(ResultsFolder(Path(out).expanduser().absolute()), device)
    failures = run_suite(load_suite(suite), choices, Execution(place, jobs, force=force)).failures
    write_summary(place.folder)
    if failures:
        raise FailedJobsError("\n".join(failures))
    return load_results(out)


def load_results(*folders: str | Path) -> pd.DataFrame:
    """The rows of `gcbench report --format csv`."""
    return results_frame([Path(folder).expanduser() for folder in folders or ["results"]])

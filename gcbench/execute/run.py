"""Running a suite from its file to its records."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

from gcbench.engine import devices
from gcbench.errors import InputError
from gcbench.execute.ledger import Ledger
from gcbench.execute.local import Crew, run_locally
from gcbench.execute.observers import require_dashboard
from gcbench.execute.progress import Display
from gcbench.execute.slurm import check_slurm, run_on_slurm
from gcbench.execute.work import Workplace
from gcbench.results.folder import Row
from gcbench.suite.file import Suite
from gcbench.suite.plan import Choices, check_suite, make_plan
from gcbench.tasks.problem import DatasetProblem


@dataclass(frozen=True)
class Execution:
    place: Workplace
    jobs: int | None = None  # at once; by default one for each core, or as many as Slurm allows
    executor: Literal["local", "slurm"] = "local"
    slurm: Sequence[str] = ()  # sbatch's options, as KEY=VALUE
    force: bool = False  # do finished jobs again

    def __post_init__(self) -> None:
        if self.slurm and self.executor != "slurm":
            raise InputError("--slurm needs --executor slurm")

    @property
    def workers(self) -> int:
        return self.jobs or os.process_cpu_count() or 1


class Outcome(NamedTuple):
    failures: list[str]  # a line for each of the suite's cells that failed
    cells: list[Row]  # those that this run asked for, one to a row
    replaced: list[Row]  # finished rows that have left the report


def run_suite(suite: Suite, choices: Choices, execution: Execution) -> Outcome:
    """Do whatever is not finished."""
    place = execution.place
    with Crew(execution.workers) as crew:  # first, since a plug-in may change the variables as it is imported
        pairings = check_suite(suite, choices)
        if execution.executor == "local":
            devices.require(place.device)
            execute = partial(run_locally, crew=crew)
        else:
            options = check_slurm(execution.slurm, gpu=place.device == "cuda")
            execute = partial(run_on_slurm, at_once=execution.jobs, options=options)
        for dashboard in place.dashboards:
            require_dashboard(dashboard)
        plan = make_plan(suite, pairings, choices, place.folder.manifest())
        pending = plan.jobs if execution.force else plan.pending(place.folder)
        for rehearsal in plan.rehearsals(pending):
            crew.rehearse(rehearsal)
        ledger = Ledger(place.folder, suite, choices, plan)
        ledger.open()
        for job in reversed(pending):  # records first, so that none outlasts its weights
            place.folder.failure_path(job.id).unlink(missing_ok=True)
            if execution.force:
                with place.folder.lock(job.id):
                    job.forget(place.folder)
        with Display(pending) as display:
            execute(pending, place, display=display)
    replaced = ledger.close(display.failures)
    failed = (job for job in plan.evaluations if job.id in display.failures)
    failures = [f"{job.label}: {display.failures[job.id]}" for job in failed]
    return Outcome(failures, plan.rows, replaced)


def describe_run(suite: Suite, choices: Choices, execution: Execution) -> str:
    """What `run_suite` would do and cost. It fetches nothing, and leaves the results folder alone."""
    from gcbench.execute.estimate import describe_cost

    pairings, folder = check_suite(suite, choices), execution.place.folder
    plan = make_plan(suite, pairings, choices, folder.manifest(), dry_run=True)
    problems = {job.problem.data.name: job.problem for job in plan.evaluations}
    lines = [
        f"{name} ({each.data.source}): {'stored' if each.dataset.steps else 'to fetch'}"
        for name, each in problems.items()
        if isinstance(each, DatasetProblem)
    ]
    pending = plan.jobs if execution.force else plan.pending(folder)
    cost = describe_cost(pending, len(plan.jobs) - len(pending), execution.workers)
    return "\n".join([*lines, "", cost])

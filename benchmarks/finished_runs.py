"""Results folders as the main suite would leave them, with made-up returns and no training."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from gcbench.engine.jobs import Evaluation
from gcbench.engine.loop import SNAPSHOTS
from gcbench.results.folder import Manifest, ResultsFolder
from gcbench.results.records import Cost, CurvePoint, Outcomes, Record
from gcbench.suite.file import load_suite
from gcbench.suite.plan import Choices, Plan, check_suite, make_plan

SUITE = "offline_maze2d"


def plan_suite(tasks: Sequence[str], seeds: int) -> Plan:
    """The main suite on these tasks, or on all. Its data is generated if need be."""
    suite, choices = load_suite(SUITE), Choices(tasks=tasks, seeds=range(seeds), data="generate")
    return make_plan(suite, check_suite(suite, choices), choices, Manifest())


def finish(plan: Plan, path: Path) -> None:
    """The records carry the plan's own ids, so that `gcbench run` finds nothing left to do."""
    folder, rng = ResultsFolder(path), np.random.default_rng(0)
    folder.expect(plan.rows, plan.source)
    for job in plan.evaluations:
        folder.save(_record(job, rng))
    assert not plan.pending(folder)


def _record(job: Evaluation, rng: np.random.Generator) -> Record:
    horizon = job.protocol.horizon
    arrivals = rng.integers(1, horizon, job.protocol.episodes)
    outcomes = Outcomes(
        returns=(horizon - arrivals).tolist(),
        steps_to_goal=arrivals.tolist(),
        ended_at_goal=[True] * len(arrivals),
    )
    curve = [
        CurvePoint(
            cost=Cost(updates=1000 * point, cpu_seconds=10 * point),
            mean_return=outcomes.mean_return * point / SNAPSHOTS,
            success=point / SNAPSHOTS,
        )
        for point in range(1, SNAPSHOTS + 1)
        if job.stage
    ]
    return Record(
        **{
            field: getattr(job, field)
            for field in Record.model_fields
            if field not in ("stage", "plugin") and hasattr(job, field)
        },
        code=job.stamp,
        data=job.problem.data,
        maze=str(job.problem.maze),
        cost=curve[-1].cost if curve else Cost(),
        outcomes=outcomes,
        curve=curve,
        versions={},
    )

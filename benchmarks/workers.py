"""Two workers against one."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import yaml

from benchmarks.effort import Effort
from benchmarks.learners import make_learner, measure_update
from benchmarks.mazes import MEDIUM_DATASET
from benchmarks.processes import run_gcbench
from benchmarks.table import Table, duration, memory, speed_up
from gcbench.engine.step import accelerate
from gcbench.results.folder import ResultsFolder
from gcbench.results.records import Outcomes
from gcbench.tasks.registry import fetch

TARGET = 1.8
SEEDS = 4


def tables(effort: Effort) -> Iterator[Table]:
    scratch, training_seconds = Path(tempfile.mkdtemp()), 1 if effort.quick else 60
    learner = make_learner("gcbc")
    update_seconds = measure_update(learner, accelerate(learner, "cpu"), effort.seconds).seconds
    steps = round(training_seconds / SEEDS / update_seconds)
    suite = {
        "seeds": list(range(SEEDS)),
        "data": "generate",
        "tasks": [{"name": "medium", "dataset": MEDIUM_DATASET, "protocols": ["d4rl"]}],
        "methods": [{"name": "gcbc", "params": {"steps": steps}}],
    }
    (scratch / "suite.yaml").write_text(yaml.safe_dump(suite))
    fetch(MEDIUM_DATASET, "generate")
    one, two = (
        run_gcbench("run", scratch / "suite.yaml", "--out", scratch / str(jobs), "--jobs", jobs)
        for jobs in (1, 2)
    )
    if _outcomes(scratch / "1") != _outcomes(scratch / "2"):
        raise AssertionError("one worker and two gave different returns")
    yield Table(
        "Two workers",
        f"The wall-clock time of `run --jobs 2`, against `--jobs 1`, on {SEEDS} seeds of gcbc with {steps:,} "
        f"updates each (about {duration(training_seconds)} in all), from starting up to drawing the figures. "
        "Every episode's return was identical.",
        [speed_up(two.seconds, one.seconds, TARGET) | {"Largest process": memory(two.peak_bytes)}],
    )


def _outcomes(path: Path) -> list[Outcomes]:
    return [cell.record.outcomes for cell in ResultsFolder(path).cells()]

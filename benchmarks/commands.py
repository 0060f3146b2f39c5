"""Each command as a whole process, as a user waits for it."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.effort import GROWTH, Effort, small_and_large
from benchmarks.finished_runs import SUITE, finish, plan_suite
from benchmarks.mazes import MEDIUM_DATASET
from benchmarks.processes import run_gcbench, run_python
from benchmarks.table import Row, Table, duration, growth, ratio, verdict
from benchmarks.timing import Usage
from gcbench.suite.file import load_suite
from gcbench.tasks.registry import fetch

HELP_SECONDS = 0.3
CACHED_SECONDS = 3  # for a cached run, and for a report of REPORT_RECORDS
REPORT_RECORDS = 1_000
CACHED_RUN = "`run`, fully cached"


def tables(effort: Effort) -> Iterator[Table]:
    scratch, repeats = Path(tempfile.mkdtemp()), 1 if effort.quick else 3
    baseline = run_python("-c", "import torch", repeats=repeats).seconds
    method = f"Wall-clock time, and the process's peak memory. Importing torch takes {duration(baseline)}."
    yield Table("Commands", method, list(_plain_rows(scratch, baseline, repeats)))
    yield Table(
        "Commands on results",
        f"{method} The folders hold the main suite's records with made-up returns and no traces, "
        f"at its own number of seeds and at {GROWTH} times that.",
        list(_results_rows(scratch, baseline, repeats, effort)),
    )


def _plain_rows(scratch: Path, baseline: float, repeats: int) -> Iterator[Row]:
    generated, stored = ("--data", "generate"), fetch(MEDIUM_DATASET, "generate").spec.name
    commands = {
        "`list`": ("list",),
        "`init`": ("init", scratch / "starter"),
        "`validate`, the main suite": ("validate", SUITE),
        "`validate`, a plug-in": ("validate", scratch / "starter" / "suite.yaml"),
        "`data fetch`, already stored": ("data", "fetch", MEDIUM_DATASET, *generated),
        "`data check`, medium": ("data", "check", stored),
        "`run --dry-run`": ("run", SUITE, "--dry-run", "--out", scratch / "dry", *generated),
        "`sweep --dry-run`": (
            *("sweep", SUITE, "--method", "qrl", "--param", "lr=1e-3,3e-3"),
            *("--dry-run", "--out", scratch / "dry", *generated),
        ),
    }
    yield {"Command": "`--help`"} | _cells(run_gcbench("--help", repeats=repeats), baseline, HELP_SECONDS)
    for label, arguments in commands.items():
        yield {"Command": label} | _cells(run_gcbench(*arguments), baseline)


def _results_rows(scratch: Path, baseline: float, repeats: int, effort: Effort) -> Iterator[Row]:
    tasks, seeds = (["medium"], 1) if effort.quick else ([], len(load_suite(SUITE).header.seeds))
    sizes = {}
    for count, times in zip(small_and_large(seeds), (repeats, 1), strict=True):
        plan, folder = plan_suite(tasks, count), scratch / f"seeds-{count}"
        finish(plan, folder)
        sizes[len(plan.evaluations)] = _use(folder, tasks, count, times)
    small = sizes[min(sizes)]
    for label in small:
        for records, usages in sizes.items():
            limit = CACHED_SECONDS if label == CACHED_RUN and usages is small else None
            cells = _cells(usages[label], baseline, limit, small[label])
            yield {"Command": label, "Records": f"{records:,}"} | cells

    plan = replace(plan, evaluations=plan.evaluations[:REPORT_RECORDS])
    finish(plan, scratch / "report")
    usage = run_gcbench("report", scratch / "report", repeats=repeats)
    labels = {"Command": "`report`", "Records": f"{len(plan.evaluations):,}"}
    yield labels | _cells(usage, baseline, CACHED_SECONDS)


def _use(folder: Path, tasks: list[str], seeds: int, repeats: int) -> dict[str, Usage]:
    run = ("run", SUITE, "--out", folder, "--data", "generate", "--seeds", f"0-{seeds - 1}")
    run += tuple(f"--task={task}" for task in tasks)
    stored = folder / "baseline.json"
    return {
        "`run`, only its figures left to draw": run_gcbench(*run),
        CACHED_RUN: run_gcbench(*run, repeats=repeats),
        "`status`": run_gcbench("status", folder),
        "`plot`": run_gcbench("plot", folder),
        "`baseline`": run_gcbench("baseline", folder, "-o", stored),
        "`check`": run_gcbench("check", folder, "--baseline", stored),
        "`report`": run_gcbench("report", folder),
    }


def _cells(usage: Usage, baseline: float, limit: float | None = None, small: Usage | None = None) -> Row:
    return {
        "Time": duration(usage.seconds),
        "Over importing torch": ratio(usage.seconds / baseline),
        "Target": verdict(f"≤ {limit:g} s", usage.seconds <= limit) if limit else "",
    } | growth(usage, small or usage)

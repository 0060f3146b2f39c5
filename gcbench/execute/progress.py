"""What a run shows while it works, on standard error."""

import time
from typing import Self

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TextColumn

from gcbench.engine.jobs import Job, Stage
from gcbench.execute.work import Placed
from gcbench.text import printable

EVALUATION_WEIGHT = 0.05  # of a stage's time, roughly


class Display:
    """Bars on a terminal, and a line for each finished stage anywhere."""

    def __init__(self, jobs: list[Job]) -> None:
        self.failures: dict[str, str] = {}  # causes, by job id
        self.labels: dict[str, str] = {}  # with the device, by job id
        self.notices: set[str] = set()
        self.console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
        self.bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TextColumn("{task.fields[left]}"),
            console=self.console,
            transient=True,
            refresh_per_second=2,
        )
        self.total, self.finished, self.started = sum(map(_weight, jobs)), 0.0, time.monotonic()
        self.overall = self.bars.add_task("All jobs", total=self.total, left="")
        self.active: dict[str, tuple[TaskID, float]] = {}  # each running job's bar and weighted progress

    def __enter__(self) -> Self:
        self.bars.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.bars.stop()

    def pause(self) -> None:
        """The bars would draw over a debugger's prompt."""
        self.bars.stop()

    def notify(self, notice: str) -> None:
        if notice not in self.notices:
            self.notices.add(notice)
            self.console.print(printable(notice))

    def start(self, job: Job) -> None:
        self.active[job.id] = self.bars.add_task(printable(job.label), total=1, left=""), 0.0

    def advance(self, job: Job, fraction: float | Placed) -> None:
        bar = self.active[job.id][0]
        if isinstance(fraction, Placed):
            self.labels[job.id] = f"{job.label} on {fraction.device}"
            self.bars.update(bar, description=printable(self.labels[job.id]))
            return
        self.active[job.id] = bar, fraction * _weight(job)
        self.bars.update(bar, completed=fraction)
        self._refresh()

    def finish(self, job: Job, failure: str | None) -> None:
        if job.id in self.active:
            self.bars.remove_task(self.active.pop(job.id)[0])
        self.finished += _weight(job)
        left = self._refresh()
        if failure is not None:
            self.failures[job.id] = failure
            if not any(stage.id in self.failures for stage in job.needs):
                self.console.print(printable(f"FAILED {job.label}: {failure}"), style="red")
        elif isinstance(job, Stage):
            label = self.labels.get(job.id, job.label)
            self.console.print(printable(f"Trained {label} ({self.finished / self.total:.0%}, {left})"))

    def _refresh(self) -> str:
        done = self.finished + sum(progress for _, progress in list(self.active.values()))
        left = f"{describe_seconds((time.monotonic() - self.started) * (self.total - done) / done)} left"
        self.bars.update(self.overall, completed=done, left=left)
        return left


def describe_seconds(seconds: float) -> str:
    for unit, length in (("days", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= 2 * length:
            return f"about {seconds / length:,.0f} {unit}"
    return f"about {max(seconds, 0):.0f} s"


def _weight(job: Job) -> float:
    return 1.0 if isinstance(job, Stage) else EVALUATION_WEIGHT

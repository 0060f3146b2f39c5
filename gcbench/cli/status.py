"""`gcbench status`."""

import shutil
from collections import Counter, defaultdict
from pathlib import Path
from typing import Annotated

import typer


def status(folder: Annotated[Path, typer.Argument(metavar="[DIR]")] = Path("results")) -> None:
    """Count a results folder's finished, failed and missing cells, and those queued or running on Slurm."""
    from gcbench.execute.slurm_queue import Queue
    from gcbench.report.runs import load_runs
    from gcbench.results.folder import ResultsFolder
    from gcbench.text import printable

    runs = load_runs([folder])
    # A folder that was copied off its cluster has no queue to ask.
    queue = Queue(ResultsFolder(folder)) if (folder / "slurm").is_dir() and shutil.which("squeue") else None
    counts, failures = defaultdict[str, Counter[str]](Counter), []
    for run in runs:
        activity, loss = (
            (queue.activity(run.id), queue.loss(run.id)) if queue and not run.record else (None, None)
        )
        if failure := run.failure or loss:
            failures.append(f"failed: {run.task} / {run.method} / seed {run.seed}: {failure}")
        counts[run.suite][activity or ("failed" if failure else run.status)] += 1
    lines = [
        f"{suite}: {', '.join(f'{n} {state}' for state, n in sorted(each.items()))}"
        for suite, each in counts.items()
    ]
    for line in (*lines, *([queue.describe()] if queue and queue.live else []), *dict.fromkeys(failures)):
        print(printable(line))

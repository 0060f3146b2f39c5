"""What Slurm says of a results folder's jobs."""

import re
import subprocess
from collections import Counter

from pydantic import TypeAdapter, ValidationError

from gcbench.errors import InputError
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import digest

ENDED = re.compile("COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|PREEMPTED|(NODE|BOOT)_FAIL|DEADLINE")
TASK_IDS = TypeAdapter(dict[str, str])


class Queue:
    """Where a results folder's jobs stand now. It needs no accounting."""

    def __init__(self, folder: ResultsFolder) -> None:
        self.logs, self.name = folder.path / "slurm", f"gcbench-{digest(str(folder.path.resolve()))[:8]}"
        self.file = self.logs / "tasks.json"
        try:  # before squeue, which then knows every task that is in the file
            self.task_of = TASK_IDS.validate_json(self.file.read_bytes()) if self.file.exists() else {}
        except ValidationError:
            raise InputError(f"{self.file} is damaged; delete it and run the suite again") from None
        listing = ask("squeue", "-h", "--all", "--array", "--states=all", "-n", self.name, "-o", "%i|%T|%r")
        rows = [line.split("|", 2) for line in listing.splitlines()]
        self.states = {task: state for task, state, _ in rows}
        self.live = {task: "running" for task, state, _ in rows if not ENDED.fullmatch(state)}
        self.live |= {task: "queued" for task, state, _ in rows if state == "PENDING"}
        self.reasons = sorted({reason for _, state, reason in rows if state == "PENDING"} - {"None"})

    def activity(self, job_id: str) -> str | None:
        """Either "queued" or "running", while Slurm has the job."""
        return self.live.get(self.task_of.get(job_id, ""))

    def loss(self, job_id: str) -> str | None:
        """Why an unfinished job is not coming. A completed task's files may be slow to reach this host."""
        task = self.task_of.get(job_id)
        if task is None or task in self.live or self.states.get(task) == "COMPLETED":
            return None
        return f"Slurm job {task} ended early ({self.states.get(task, 'cause unknown')}); see {self.logs}"

    def describe(self) -> str:
        counts = ", ".join(f"{n} {each}" for each, n in sorted(Counter(self.live.values()).items())[::-1])
        return f"Slurm jobs named {self.name}: {counts}" + "".join(f" ({each})" for each in self.reasons)


def ask(*command: str) -> str:
    reply = subprocess.run(command, capture_output=True, text=True, check=False)
    if reply.returncode:
        raise InputError(f"{command[0]} failed: {reply.stderr.strip()}")
    return reply.stdout

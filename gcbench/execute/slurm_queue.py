"""What Slurm says of a results folder's jobs."""

import re
import subprocess
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from pydantic import TypeAdapter, ValidationError

from gcbench.errors import InputError
from gcbench.results.folder import ResultsFolder
from gcbench.results.ids import digest

ENDED = re.compile("COMPLETED|FAILED|CANCELLED|TIMEOUT|OUT_OF_MEMORY|PREEMPTED|(NODE|BOOT)_FAIL|DEADLINE")
TASK_IDS = TypeAdapter(dict[str, str])
RETRY_PAUSES = (1, 3)  # seconds
REPLY_SECONDS = 120
OUTAGE_SECONDS = 3600  # how long a wait goes on without an answer


class NoAnswerError(InputError):
    """A question to Slurm failed, as it does while the controller is busy or restarts."""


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
        rows = [line.split("|", 2) for line in listing.splitlines() if line.count("|") >= 2]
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


class Watch:
    """Looks at the queue again and again, through outages."""

    def __init__(self, folder: ResultsFolder, say: Callable[[str], object]) -> None:
        self.folder, self.say = folder, say
        self.silent_since: float | None = None

    def look(self) -> Queue | None:
        """None while Slurm does not answer."""
        try:
            queue = Queue(self.folder)
        except NoAnswerError as error:
            if self.silent_since is None:
                self.silent_since = time.monotonic()
                self.say(f"Still waiting, though {error}")
            elif time.monotonic() - self.silent_since > OUTAGE_SECONDS:
                raise InputError(
                    f"no answer from Slurm for {OUTAGE_SECONDS // 60} minutes ({error}). "
                    "The jobs may go on: run the same command again to wait for them"
                ) from None
            return None
        self.silent_since = None
        return queue


def ask(*command: str) -> str:
    """Only for questions, since it may ask several times."""
    for pause in RETRY_PAUSES:
        with suppress(NoAnswerError):
            return _ask_once(command)
        time.sleep(pause)
    return _ask_once(command)


def _ask_once(command: tuple[str, ...]) -> str:
    try:
        reply = subprocess.run(
            command, capture_output=True, text=True, errors="replace", check=False, timeout=REPLY_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise NoAnswerError(f"{command[0]} failed: {error}") from None
    if reply.returncode:
        raise NoAnswerError(f"{command[0]} failed: {reply.stderr.strip()}")
    return reply.stdout

"""Running jobs on this machine, in worker processes that are reused."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import partial

from gcbench.engine.jobs import Job
from gcbench.execute.progress import Display
from gcbench.execute.work import ONE_THREAD, Workplace, record_failure


class Worker:
    """A crash costs one job. Unlike multiprocessing's workers, it never re-runs a user's script."""

    def __init__(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "gcbench.execute.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | ONE_THREAD,
            start_new_session=True,  # Ctrl-C is for the parent to handle
        )

    def perform(self, job: Job, place: Workplace, progress: Callable[[float], None]) -> str | None:
        assert self.process.stdin
        assert self.process.stdout
        pickle.dump(pickle.dumps((job, place)), self.process.stdin)
        self.process.stdin.flush()
        while isinstance(reply := pickle.load(self.process.stdout), float):
            progress(reply)
        failure: str | None = reply
        return failure

    def stop(self) -> int:
        self.process.kill()
        with suppress(BrokenPipeError), self.process:  # closes the pipes and waits
            pass
        return self.process.wait()


def run_locally(jobs: list[Job], place: Workplace, workers: int, display: Display) -> None:
    """Start each job, in order, as soon as a worker is free and the stages that it needs have ended."""
    waiting, unfinished = list(jobs), {job.id for job in jobs}
    idle: list[Worker] = []
    running: dict[Future[str | None], tuple[Job, Worker]] = {}
    with ThreadPoolExecutor(workers) as threads:
        try:
            while unfinished:
                while len(running) < workers and (job := _first_ready(waiting, unfinished)):
                    waiting.remove(job)
                    worker = idle.pop() if idle else Worker()
                    display.start(job)
                    future = threads.submit(worker.perform, job, place, partial(display.advance, job))
                    running[future] = job, worker
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    job, worker = running.pop(future)
                    try:
                        failure = future.result()
                        idle.append(worker)
                    except EOFError, BrokenPipeError, pickle.UnpicklingError:
                        cause = f"its worker died (status {worker.stop()})"
                        failure = record_failure(job, place.folder, cause)
                    unfinished.remove(job.id)
                    display.finish(job, failure)
        finally:
            for worker in (*idle, *(worker for _, worker in running.values())):
                worker.stop()


def _first_ready(waiting: list[Job], unfinished: set[str]) -> Job | None:
    return next((job for job in waiting if not any(stage.id in unfinished for stage in job.needs)), None)

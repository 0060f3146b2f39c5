"""Doing one job, wherever an executor has put it."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import torch

from gcbench.engine.devices import Device
from gcbench.engine.evaluation import run_evaluation
from gcbench.engine.jobs import Job, Stage
from gcbench.engine.loop import Observer
from gcbench.engine.plugin_path import import_from
from gcbench.engine.stages import run_stage
from gcbench.errors import InputError
from gcbench.results.atomic import write_text
from gcbench.results.folder import ResultsFolder

# Jobs are the unit of parallelism, and one thread gives the same sums every time.
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")


@dataclass(frozen=True)
class Workplace:
    folder: ResultsFolder
    device: Device = "auto"
    tensorboard: bool = False


def perform(job: Job, place: Workplace, progress: Callable[[float], None] = lambda _: None) -> str | None:
    """Do the job unless it is done. Returns the cause if it failed."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    folder = place.folder
    for stage in job.needs:
        if not stage.is_done(folder):
            cause = (folder.failure(stage.id) or f"{stage.label} did not finish").splitlines()[0]
            return record_failure(job, folder, cause)
    if not job.stamp.is_current:
        return record_failure(job, folder, "gcbench's code changed during the run; run the command again")
    if (plugin := job.plugin) and plugin.root:
        import_from(plugin.root, plugin.digest)  # for the imports inside its functions
    try:
        with folder.lock(job.id):
            if isinstance(job, Stage) and not job.is_done(folder):
                with _observer(job, place, progress) as observe:
                    run_stage(job, folder, place.device, observe)
            elif not isinstance(job, Stage) and not job.is_done(folder):
                run_evaluation(job, folder)
    except Exception as error:
        return record_failure(job, folder, _describe(job, error), traceback.format_exc())
    return None


def record_failure(job: Job, folder: ResultsFolder, cause: str, details: str = "") -> str:
    with suppress(OSError):  # the disk may be the cause
        write_text(folder.failure_path(job.id), f"{cause}\n\n{details}")
    return cause


def _describe(job: Job, error: Exception) -> str:
    if isinstance(error, InputError | FloatingPointError | OSError):
        return str(error)
    return (job.plugin.blame(error) if job.plugin else f"{type(error).__name__}: {error}").splitlines()[0]


@contextmanager
def _observer(stage: Stage, place: Workplace, progress: Callable[[float], None]) -> Iterator[Observer]:
    if not place.tensorboard:
        yield lambda done, _: progress(done / stage.config["steps"])
        return
    from torch.utils.tensorboard import SummaryWriter

    name = "".join(letter if letter.isalnum() else "_" for letter in stage.label.replace(" / ", " "))
    with SummaryWriter(place.folder.path / "tensorboard" / f"{name[:80]}_{stage.id}") as writer:

        def observe(done: int, losses: dict[str, float]) -> None:
            progress(done / stage.config["steps"])
            for loss, value in losses.items():
                writer.add_scalar(f"loss/{loss}", value, done)

        yield observe

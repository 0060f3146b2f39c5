"""Where a stage's losses go as it trains: always into its folder, and on request to a dashboard."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from importlib.util import find_spec
from typing import Literal

from gcbench.engine.divergence import DivergedError
from gcbench.engine.jobs import Stage
from gcbench.engine.loop import Observer
from gcbench.engine.parts import is_trained
from gcbench.errors import InputError
from gcbench.plugins.watch import Watch
from gcbench.results.folder import ResultsFolder
from gcbench.results.losses import METRIC, LossLog

type Dashboard = Literal["tensorboard", "wandb"]  # its flag, its package, its extra and its folder


def require_dashboard(name: Dashboard) -> None:
    if not find_spec(name):
        raise InputError(f"--{name} needs the {name} package: install gcbench's `{name}` extra")


@contextmanager
def observing(
    stage: Stage,
    folder: ResultsFolder,
    dashboards: tuple[Dashboard, ...],
    progress: Callable[[float], None],
    watch: Watch | None,
) -> Iterator[Observer]:
    if not is_trained(stage.code):
        yield lambda *_: None
        return
    steps, openers = stage.config["steps"], {"tensorboard": _tensorboard, "wandb": _wandb}
    log = LossLog(folder.loss_path(stage.variant, stage.seed), steps)
    # What a dashboard imports and reads is none of a plug-in's inputs.
    unwatched, opened, writers = watch.paused if watch else nullcontext, ExitStack(), list[Observer]()

    def observe(done: int, losses: dict[str, float]) -> None:
        progress(done / steps)
        log.add(done, losses)
        tagged = {name if name.startswith(METRIC) else f"loss/{name}": x for name, x in losses.items()}
        with unwatched():
            for write in writers:
                write(done, tagged)

    try:
        with unwatched():
            writers += [opened.enter_context(openers[name](stage, folder)) for name in dashboards]
        yield observe
    except DivergedError as error:
        log.add(error.step, error.broken, is_last=True)
        raise
    finally:
        with unwatched():
            opened.__exit__(*sys.exc_info())  # so that W&B marks a failed run


@contextmanager
def _tensorboard(stage: Stage, folder: ResultsFolder) -> Iterator[Observer]:
    from torch.utils.tensorboard import SummaryWriter

    name = "".join(letter if letter.isalnum() else "_" for letter in stage.label.replace(" / ", " "))
    with SummaryWriter(folder.path / "tensorboard" / f"{name[:80]}_{stage.id}") as writer:

        def write(done: int, values: dict[str, float]) -> None:
            for tag, value in values.items():
                writer.add_scalar(tag, value, done)

        yield write


@contextmanager
def _wandb(stage: Stage, folder: ResultsFolder) -> Iterator[Observer]:
    """A run for each stage. The account and the mode are W&B's own variables' to choose."""
    import wandb

    with wandb.init(
        project=os.environ.get("WANDB_PROJECT", "gcbench"),
        dir=folder.path,
        name=stage.label,
        group=f"{stage.setup.name} / {stage.name}"[:128],  # W&B's limit
        config=stage.config | {"task": stage.setup.name, "seed": stage.seed, "stage": stage.id},
        settings=wandb.Settings(silent=True, console="off"),
    ) as run:
        yield lambda done, values: run.log(values, step=done)

"""A learner built on a moment's data, for checking and timing it before any real training."""

from functools import cache
from typing import Any

import numpy as np

from gcbench.api import Learner, Sampler, Task
from gcbench.data.walks import Walks
from gcbench.engine.simulator import TrueSimulator
from gcbench.suite.methods import Method
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.episodes import VELOCITY_COLUMNS
from gcbench.tasks.maze2d.expert import Recipe, collect
from gcbench.tasks.maze2d.layout import Maze

MAZE = Maze.parse("#####/#G..#/###.#/#####")
STEPS = 20_000


@cache
def toy_data() -> Sampler:
    recording = collect(MAZE, Recipe(steps=STEPS))
    last = np.full(STEPS, STEPS - 1)
    return Sampler.of(
        Walks(
            recording.observations.astype(np.float32),
            recording.actions,
            last,
            2,
            VELOCITY_COLUMNS,
            read_pursued=lambda: recording.goals.astype(np.float32),
        )
    )


def toy_simulator() -> TrueSimulator:
    return TrueSimulator(PointMaze(MAZE), horizon=400)


def toy_learner(method: Method, configs: dict[str, Any], part: str) -> Learner:
    """One part of a method, with untrained stand-ins for the parts that it needs."""
    learner, needs = method.parts[part].learner, dict[str, Any]()
    for need in learner.needs:
        if need == "simulator":
            needs[need] = toy_simulator()
        else:
            stand_in = toy_learner(method, configs, method.part_for(need))
            needs[need] = stand_in.requires_grad_(False)
    return learner(Task.of(toy_data()), configs[part], **needs)

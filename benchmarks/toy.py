"""Learners built on a moment's data."""

from functools import cache
from pathlib import Path
from typing import Any

from gcbench.api import Sampler
from gcbench.engine.jobs import Setup
from gcbench.engine.rehearsal import stand_in
from gcbench.engine.simulator import TrueSimulator
from gcbench.suite.methods import Method
from gcbench.suite.plan import acting_stage
from gcbench.tasks.maze2d.environment import PointMaze
from gcbench.tasks.maze2d.problem import SAMPLE_MAZE as MAZE
from gcbench.tasks.maze2d.problem import sample_problem

HORIZON = 400


@cache
def toy_setup() -> Setup:
    return Setup("toy", sample_problem(HORIZON), Path())


@cache
def toy_data() -> Sampler:
    return Sampler.of(toy_setup().problem.walks())


def toy_simulator() -> TrueSimulator:
    return TrueSimulator(PointMaze(MAZE), HORIZON)


def toy_learner(method: Method, configs: dict[str, Any], part: str) -> Any:
    """One part of a method, with untrained stand-ins for the parts that it needs."""
    stages = acting_stage(method, configs, toy_setup(), seed=0).lineage
    return stand_in(next(stage for stage in stages if stage.code == method.parts[part]))

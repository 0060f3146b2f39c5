"""Rows that are not trained: they show what a score means."""

from functools import lru_cache
from typing import Any

from pydantic import BaseModel

from gcbench.api import Settings
from gcbench.engine.acting import as_policy
from gcbench.engine.true_mppi import TrueMPPI, TrueMPPIConfig
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.maze2d.expert import Expert
from gcbench.tasks.maze2d.oracle import Oracle, Resolution
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.mountain_car.problem import CarProblem
from gcbench.tasks.problem import Problem
from gcbench.tasks.rollouts import MakePolicy, Scored, random_policy


class OracleConfig(Resolution):
    multi_goal: bool = False  # also score multi-goal protocols, at one solve per free cell


REFERENCES: dict[str, type[BaseModel]] = {
    "random": Settings,
    "expert": Settings,
    "oracle": OracleConfig,
    "dataset-oracle": Settings,
    "mppi-true": TrueMPPIConfig,
}
NOTES = {
    "mppi-true": ["Plans in the true simulator, on the task's reward."],
    "dataset-oracle": [
        "Shortest paths over the dataset's transitions alone; random actions where they lead nowhere."
    ],
}
CAR_REFERENCES = ("random", "oracle", "dataset-oracle")


def has_row(algo: str, config: Any, protocol: str) -> bool:
    return (
        algo != "oracle"
        or config.multi_goal
        or protocol not in PLACEMENTS
        or PLACEMENTS[protocol].single_goal
    )


@lru_cache(maxsize=32)  # every seed's row is the same
def score_reference(algo: str, config: BaseModel, problem: Problem, protocol: ProtocolSpec) -> Scored:
    if isinstance(problem, CarProblem):
        return problem.roll_out_reference(algo, protocol)
    return problem.roll_out(_policy_of(algo, config, problem, protocol.name), protocol)


def _policy_of(algo: str, config: Any, problem: Problem, protocol: str) -> MakePolicy:
    if algo == "random":
        return random_policy(problem.walks().actions.shape[1])
    assert isinstance(problem, MazeProblem)
    if algo == "expert":
        return lambda: Expert(problem.maze)
    if algo == "mppi-true":
        return lambda: as_policy(TrueMPPI(config, problem.maze, PLACEMENTS[protocol].radius))
    resolution = Resolution(nodes_per_cell=config.nodes_per_cell, velocities=config.velocities)
    return lambda: Oracle(problem.maze, PLACEMENTS[protocol], resolution)

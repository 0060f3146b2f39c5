"""Rows that learn nothing."""

from typing import ClassVar

import numpy as np

from gcbench.results.records import ProtocolSpec
from gcbench.tasks.ogbench.maze import maze_of
from gcbench.tasks.ogbench.problem import OGBenchProblem
from gcbench.tasks.ogbench.walker import walk
from gcbench.tasks.references import Reference
from gcbench.tasks.rollouts import Floats, Scored, random_policy


class Random(Reference):
    def score(self, problem: OGBenchProblem, protocol: ProtocolSpec) -> Scored:
        return problem.roll_out_quickly(random_policy(problem.arena.action_size), protocol)


class StraightLine(Reference):
    notes: ClassVar[list[str]] = ["Heads straight for the goal, whatever is in the way."]

    def score(self, problem: OGBenchProblem, protocol: ProtocolSpec) -> Scored:
        def pilot(states: Floats, goals: Floats) -> Floats:
            return walk(problem.arena.body, states, (goals - states)[:, :2])

        return problem.roll_out_quickly(lambda: pilot, protocol)


class Expert(Reference):
    notes: ClassVar[list[str]] = [
        "The data's collector, without its noise. It reads the map, and is blind to teleporters."
    ]

    def score(self, problem: OGBenchProblem, protocol: ProtocolSpec) -> Scored:
        maze = maze_of(problem.arena)

        def pilot(states: Floats, goals: Floats) -> Floats:
            here, there = maze.square_of(states[:, :2]), maze.square_of(goals[:, :2])
            aims = np.where(
                (here == there)[:, None], goals[:, :2], maze.centre_of(maze.next_squares[here, there])
            )
            return walk(problem.arena.body, states, aims - states[:, :2])

        return problem.roll_out_quickly(lambda: pilot, protocol)


ANYWHERE: dict[str, type[Reference]] = {"random": Random}
FOR_WALKERS = ANYWHERE | {"straight-line": StraightLine, "expert": Expert}

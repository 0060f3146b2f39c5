"""A maze's reference rows."""

from typing import ClassVar

from gcbench.policies.acting import Acting
from gcbench.results.records import ProtocolSpec
from gcbench.tasks.maze2d.expert import GAIN, Expert
from gcbench.tasks.maze2d.problem import MazeProblem
from gcbench.tasks.maze2d.protocols import PLACEMENTS
from gcbench.tasks.maze2d.rows.oracle import Oracle, Resolution, require_solvable
from gcbench.tasks.maze2d.rows.true_mppi import TrueMPPI, TrueMPPIConfig
from gcbench.tasks.problem import Problem
from gcbench.tasks.references import Random, Reference
from gcbench.tasks.rollouts import Floats, Scored


class ExpertRow(Reference):
    def score(self, problem: MazeProblem, protocol: ProtocolSpec) -> Scored:
        return problem.roll_out(lambda: Expert(problem.maze), protocol)


class StraightLineRow(Reference):
    """The expert's controller, aimed at the goal whatever lies between."""

    def score(self, problem: Problem, protocol: ProtocolSpec) -> Scored:
        def steer(states: Floats, goals: Floats) -> Floats:
            return (GAIN * (goals - states[:, :2]) - states[:, 2:]).clip(-1, 1)

        return problem.roll_out(lambda: steer, protocol)


class OracleRow(Resolution, Reference):
    multi_goal: bool = False  # also score multi-goal protocols, at one solve per free square

    def check(self, problem: MazeProblem) -> None:
        require_solvable(problem.maze)

    def has_row(self, protocol: str) -> bool:
        return self.multi_goal or PLACEMENTS[protocol].single_goal

    def score(self, problem: MazeProblem, protocol: ProtocolSpec) -> Scored:
        resolution = Resolution(nodes_per_cell=self.nodes_per_cell, velocities=self.velocities)
        return problem.roll_out(lambda: Oracle(problem.maze, PLACEMENTS[protocol.name], resolution), protocol)


class TrueMPPIRow(TrueMPPIConfig, Reference):
    notes: ClassVar[list[str]] = ["Plans in the true simulator, on the task's reward."]

    def score(self, problem: MazeProblem, protocol: ProtocolSpec) -> Scored:
        planner = TrueMPPI(self, problem.maze, PLACEMENTS[protocol.name].radius)
        return problem.roll_out(lambda: Acting(planner), protocol)


CONTROLS: dict[str, type[Reference]] = {"random": Random, "straight-line": StraightLineRow}
REFERENCES: dict[str, type[Reference]] = {
    **CONTROLS,
    "expert": ExpertRow,
    "oracle": OracleRow,
    "mppi-true": TrueMPPIRow,
}

"""A critic's distances over MountainCar's whole grid, beside the true ones."""

import numpy as np

from gcbench.results.records import ProtocolSpec, ValueAccuracy
from gcbench.results.traces import ValueGrids
from gcbench.tasks.inspector import Distance, Inspection, Inspector, accuracy_of
from gcbench.tasks.mountain_car.graph import SIDE
from gcbench.tasks.mountain_car.problem import CarProblem, goals_of, over_squares
from gcbench.tasks.rollouts import Scored


class CarInspector(Inspector):
    def inspect(
        self, problem: CarProblem, protocol: ProtocolSpec, scored: Scored, critic: Distance | None
    ) -> Inspection:
        """The accuracy is a mean over the protocol's goals, each on all the states that can reach it."""
        if critic is None:
            return Inspection()
        goals = goals_of(protocol.name, protocol.split)
        true = np.array([goal.exactly.distances() for goal in goals])
        learned = np.array([over_squares(critic, goal) for goal in goals])
        each = [
            accuracy_of(ours[steps < np.inf], steps[steps < np.inf])
            for ours, steps in zip(learned, true, strict=True)
        ]
        ranks, errors = np.mean([(one.rank_correlation, one.relative_error) for one in each if one], axis=0)
        grids = ValueGrids(
            axes=np.array(["position", "velocity"]),
            names=np.array([goal.name for goal in goals]),
            inside=np.array([goal.squares for goal in goals]).reshape(-1, SIDE, SIDE),
            learned_steps=learned.reshape(-1, SIDE, SIDE).astype(np.float16),
            true_steps=true.reshape(-1, SIDE, SIDE).astype(np.float16),
        )
        return Inspection(grids, ValueAccuracy(rank_correlation=ranks, relative_error=errors))

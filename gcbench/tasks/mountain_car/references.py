"""MountainCar's reference rows: each follows shortest paths over the transitions that it knows."""

from typing import ClassVar

import numpy as np

from gcbench.results.records import ProtocolSpec
from gcbench.tasks.mountain_car.graph import SUCCESSORS, Edges, square_of
from gcbench.tasks.mountain_car.problem import Arrivals, CarProblem, drive, goals_of, shortest_paths
from gcbench.tasks.references import Reference


class RandomRow(Reference):
    def known_edges(self, problem: CarProblem) -> Edges:
        return np.zeros(SUCCESSORS.shape, bool)

    def score(self, problem: CarProblem, protocol: ProtocolSpec) -> Arrivals:
        driver = shortest_paths(self.known_edges(problem))
        return drive(driver, goals_of(protocol.name, protocol.split), problem.horizon)


class OracleRow(RandomRow):
    def known_edges(self, problem: CarProblem) -> Edges:
        return np.ones(SUCCESSORS.shape, bool)


class DatasetOracleRow(RandomRow):
    notes: ClassVar[list[str]] = [
        "Shortest paths over the dataset's transitions alone; random actions where they lead nowhere."
    ]

    def known_edges(self, problem: CarProblem) -> Edges:
        edges, walks = super().known_edges(problem), problem.dataset.walks()
        rows = np.flatnonzero(walks.last > np.arange(len(walks.last)))
        edges[square_of(walks.states[rows]), walks.actions[rows].argmax(axis=1)] = True
        return edges


REFERENCES: dict[str, type[Reference]] = {
    "random": RandomRow,
    "oracle": OracleRow,
    "dataset-oracle": DatasetOracleRow,
}

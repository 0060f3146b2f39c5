"""Arrays kept beside a record, from which figures are drawn."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcbench.results.atomic import atomic_file


class Arrays:
    def save(self, path: Path) -> None:
        with atomic_file(path) as file:
            np.savez_compressed(file, **{k: v for k, v in vars(self).items() if v is not None})


@dataclass(frozen=True)
class Trace(Arrays):
    """Positions are (x, y) in squares from the maze's top left corner: x to the right, y downwards.

    Without a maze they are the first two coordinates of goal space, or its only one.
    Maps are images of the whole maze, first row on top, with NaN inside walls.
    """

    paths: NDArray[np.floating]  # [episodes, frames, 2]; a sample of the episodes, failures among them
    goals: NDArray[np.floating]  # [episodes, 2]
    reached: NDArray[np.bool_]  # [episodes]
    fences: NDArray[np.floating] | None = None  # [fences, ends, 2]; thin walls between squares
    coverage: NDArray[np.floating] | None = None  # the dataset's share of visits
    map_goal: NDArray[np.floating] | None = None  # [2]; the goal of the two maps below, for critics only
    learned_steps: NDArray[np.floating] | None = None  # the critic's distance, from rest
    true_steps: NDArray[np.floating] | None = None  # the oracle's
    # For on-policy learners, at each checkpoint: where exploring rollouts of one episode go, NaN elsewhere.
    visits: NDArray[np.floating] | None = None
    signals: NDArray[np.floating] | None = None
    signal_ends: NDArray[np.floating] | None = None  # [2, 2]; that episode's start and goal


@dataclass(frozen=True)
class ValueGrids(Arrays):
    """Maps of a task whose states are a grid in two dimensions, as [goals, across, up]."""

    names: NDArray[np.str_]  # of the goals
    inside: NDArray[np.bool_]  # where each goal counts as reached
    learned_steps: NDArray[np.floating]
    true_steps: NDArray[np.floating]  # infinite where there is no way
    axes: NDArray[np.str_] | None = None  # what runs across, and what up


def load_arrays(path: Path) -> Trace | ValueGrids:
    """Whichever kind the file holds."""
    with np.load(path) as arrays:
        return (Trace if "paths" in arrays else ValueGrids)(**arrays)

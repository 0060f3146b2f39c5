"""Why a score is what it is: the arrays that figures are drawn from, and a critic beside the truth."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gcbench.results.records import ProtocolSpec, ValueAccuracy
from gcbench.results.traces import Arrays, Trace
from gcbench.tasks.problem import Problem
from gcbench.tasks.rollouts import Floats, Rollouts, Scored

# A critic's steps from each state to one goal, or to a goal for each.
type Distance = Callable[[NDArray[np.floating], Floats], Floats]

PATHS = 24
FAILED_PATHS = 8
FRAMES = 200
NEAR_GOAL = 10  # steps; any nearer, and the radius that a critic never sees would dominate its error


class Inspection(NamedTuple):
    arrays: Arrays | None = None
    accuracy: ValueAccuracy | None = None


@dataclass(frozen=True)
class Inspector:
    """It stands apart from its `Problem`, so that a change to what it knows retrains nothing."""

    def inspect(
        self, problem: Any, protocol: ProtocolSpec, scored: Scored, critic: Distance | None
    ) -> Inspection:
        return Inspection(sample_paths(problem, scored))


def sample_paths(problem: Problem, scored: Scored) -> Trace | None:
    """Some of the episodes, failures first: on the task's ground, or else wherever goals are points."""
    environment = problem.environment
    if not (environment and isinstance(scored, Rollouts)):
        return None
    if not ((ground := environment.ground) or environment.has_geometry):
        return None
    reached = np.asarray(scored.at_goal.any(axis=1))
    shown = list(dict.fromkeys([*np.flatnonzero(~reached)[:FAILED_PATHS], *range(len(reached))]))[:PATHS]
    paths = scored.paths[shown, :: max(1, problem.horizon // FRAMES)]
    if not ground:
        return Trace(
            paths=paths[..., : scored.goals.shape[1]], goals=scored.goals[shown, :2], reached=reached[shown]
        )
    return Trace(
        paths=ground.to_drawing(paths).astype(np.float16),
        goals=ground.to_drawing(scored.goals[shown, :2]),
        reached=reached[shown],
        fences=np.array(environment.fences, float),
    )


def accuracy_of(learned: NDArray[np.floating], true: Floats) -> ValueAccuracy | None:
    from scipy.stats import rankdata

    if not (far := true >= NEAR_GOAL).any():
        return None
    return ValueAccuracy(
        rank_correlation=np.corrcoef(rankdata(true), rankdata(learned))[0, 1] if np.ptp(learned) else 0,
        relative_error=np.median(abs(learned[far] - true[far]) / true[far]),
    )

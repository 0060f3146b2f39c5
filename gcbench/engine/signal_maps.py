"""Where an on-policy learner goes in one episode, and the signal that it learns from there."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
from numpy.typing import NDArray

from gcbench.algos.shared.on_policy import OnPolicy
from gcbench.api import Batch
from gcbench.engine.simulator import TrueSimulator
from gcbench.results.traces import Trace
from gcbench.tasks.ground import Ground
from gcbench.tasks.problem import Problem
from gcbench.tasks.rollouts import EPISODE_SEEDS

CANDIDATES = 100  # episodes, of which the one with the farthest goal is shown
ROLLOUTS = 256
PIXELS_PER_SQUARE = 3


@torch.no_grad()
def with_signals(trace: Trace, checkpoints: Iterable[OnPolicy], problem: Problem) -> Trace:
    environment, seed = problem.environment, EPISODE_SEEDS["references"]
    assert environment
    assert environment.ground
    states, goals = environment.episodes(seed, range(CANDIDATES)).reset()
    shown = int(np.linalg.norm(states[:, :2] - goals, axis=1).argmax())
    simulator, images = TrueSimulator(environment, problem.horizon), []
    torch.manual_seed(0)
    for learner in checkpoints:
        learner.simulator = simulator
        count = math.ceil(ROLLOUTS / learner.config.repeats) * learner.config.repeats
        rollouts = learner.roll_out(*simulator.begin(seed, range(shown, shown + 1), count))
        images.append(_images(learner, rollouts, environment.ground))
    visits, signals = np.stack(images, axis=1)
    ends = environment.ground.to_drawing(np.array([states[shown, :2], goals[shown]]))
    return replace(trace, visits=visits, signals=signals, signal_ends=ends)


def _images(learner: OnPolicy, rollouts: Batch, ground: Ground) -> NDArray[np.float32]:
    """Each pixel's share of the visits, and its mean signal."""
    right, down = ground.to_drawing(rollouts["later_state"].flatten(0, 1)[:, :2].numpy()).T
    height, width = ground.walls.shape
    bins = np.multiply(ground.walls.shape, 1 if learner.task.discrete_states else PIXELS_PER_SQUARE)
    visits, totals = (
        np.histogram2d(down, right, bins, [(0, height), (0, width)], weights=weights)[0]
        for weights in (None, learner.signal(rollouts).flatten().numpy())
    )
    visits[visits == 0] = np.nan
    return np.array([visits / len(right), totals / visits], np.float32)

"""Estimates over training seeds. Every function takes one array of seeds' scores per task.

A percentile bootstrap cannot reach beyond the scores it was given, so with a few seeds it is far too narrow.
Here the stratified bootstrap gives only the standard error, and Student's t turns that into an interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

type Scores = NDArray[np.float64]

CONFIDENCE = 0.95
RESAMPLES = 2000


@dataclass(frozen=True)
class Estimate:
    value: float
    margin: float | None = None  # half the interval; None where some task has a single seed

    def is_above(self, other: Estimate) -> bool:
        """Whether both have intervals, and this one lies wholly above the other."""
        if self.margin is None or other.margin is None:
            return False
        return self.value - self.margin > other.value + other.margin


def mean(tasks: Sequence[Scores]) -> Estimate:
    """The mean of the tasks' means. Its bootstrap variance has a closed form, so nothing is drawn."""
    value = float(np.mean([scores.mean() for scores in tasks]))
    if min(map(len, tasks)) < 2:
        return Estimate(value)
    seeds = np.array([len(scores) for scores in tasks])
    variances = np.array([scores.var(ddof=1) for scores in tasks]) / seeds
    if not variances.any():
        return Estimate(value, 0.0)
    freedom = variances.sum() ** 2 / (variances**2 / (seeds - 1)).sum()  # Welch and Satterthwaite's
    return Estimate(value, _margin(np.sqrt(variances.sum()) / len(tasks), freedom))


def interquartile_mean(tasks: Sequence[Scores]) -> Estimate:
    """The mean of the middle half of all runs. Tasks weigh the same, however many seeds each has."""
    runs, weights = np.concatenate(tasks), _run_weights(tasks)
    value = float(_middle_half_mean(runs, weights))
    if min(map(len, tasks)) < 2:
        return Estimate(value)
    generator = np.random.default_rng(0)
    resampled = np.concatenate([_resample(scores, generator) for scores in tasks], axis=1)
    # Measured from the estimate, not from the resamples' mean, so that the error includes the IQM's bias.
    error = np.sqrt(np.mean((_middle_half_mean(resampled, weights) - value) ** 2))
    # The middle half may rest on one task, so it can count on only one task's degrees of freedom.
    return Estimate(value, _margin(error, freedom=min(map(len, tasks)) - 1))


def probability_of_improvement(ours: Sequence[Scores], theirs: Sequence[Scores]) -> float:
    """The chance that one of our runs beats one of theirs on a random task. A tie counts half."""
    wins = [np.sign(x[:, None] - y).mean() for x, y in zip(ours, theirs, strict=True)]
    return float(np.mean(wins) + 1) / 2


def performance_profile(tasks: Sequence[Scores], thresholds: Scores) -> Scores:
    """The share of runs that score above each threshold."""
    return (np.concatenate(tasks) > thresholds[:, None]) @ _run_weights(tasks)


def _run_weights(tasks: Sequence[Scores]) -> Scores:
    return np.concatenate([np.full(len(scores), 1 / len(scores) / len(tasks)) for scores in tasks])


def _middle_half_mean(runs: Scores, weights: Scores) -> Scores:
    """Along the last axis. A run that straddles a quartile counts for the part that lies inside."""
    order = runs.argsort(axis=-1)
    inside = np.diff(weights[order].cumsum(axis=-1).clip(0.25, 0.75), prepend=0.25)
    return np.asarray(2 * (inside * np.take_along_axis(runs, order, axis=-1)).sum(axis=-1))


def _resample(scores: Scores, generator: np.random.Generator) -> Scores:
    """[RESAMPLES, seeds], spread out by Bessel's factor, which a plain bootstrap leaves out."""
    seeds = len(scores)
    spread = scores.mean() + (np.sort(scores) - scores.mean()) * np.sqrt(seeds / (seeds - 1))
    return generator.choice(spread, (RESAMPLES, seeds))


def _margin(error: float, freedom: float) -> float:
    return float(stdtrit(freedom, (1 + CONFIDENCE) / 2) * error)

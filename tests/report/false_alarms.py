"""Prints how often the gate fails a check when nothing has changed. docs/gate.md quotes it."""

from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np

from gcbench.report.gate.baseline import Baseline, rank_correlations, samples_of
from gcbench.report.gate.noise import Gate
from gcbench.report.options import DEFAULT_TOLERANCE
from gcbench.report.runs import read_folder
from gcbench.report.shipped import SHIPPED

CHECKS = 4000
SEEDS = [(3, 3), (10, 3), (10, 5)]
rng = np.random.default_rng(0)


def normal(mean, *deviations):
    return [lambda n, each=each: rng.normal(mean, each, n) for each in deviations]


def failing(chance):
    return [lambda n: rng.normal(180, 10, n) * (rng.random(n) >= chance), *normal(180, 10, 10, 10)]


SIMULATED = {
    "4 normal": normal(180, 2, 10, 25, 50),
    "24 normal": normal(180, 2, 10, 25, 50) * 6,
    "4 normal, weak": normal(40, 5, 10, 15, 20),
    "4 skewed": [lambda n: 200 - rng.exponential(20, n)] * 4,
    "one of 4 fails 1 seed in 10": failing(0.1),
    "one of 4 fails 1 seed in 3": failing(1 / 3),
}


def alarms(pairs):
    gate = Gate(len(pairs), DEFAULT_TOLERANCE)
    return [name for name, (old, new) in pairs.items() if gate.limits(old, new).is_breached_by(new)]


def simulate():
    for name, measures in SIMULATED.items():
        for old, new in SEEDS:
            checks = ({i: (draw(old), draw(new)) for i, draw in enumerate(measures)} for _ in range(CHECKS))
            print(f"{name}, {old} against {new}: {np.mean([bool(alarms(each)) for each in checks]):.1%}")


def shipped(suite, seeds):
    measures = {}
    for (name, *row), sample in samples_of(read_folder(SHIPPED)).items():
        if name == suite and len(sample.records) == seeds and sample.records[0].regime != "reference":
            measures[*row, "score"] = np.array([record.score for record in sample.records])
            if correlations := rank_correlations(sample.records):
                measures[*row, "rank correlation"] = 100 * np.array(list(correlations.values()))
    return measures


def split(name, measures, old_seeds, new_seeds):
    """Try every way to deal the real seeds into a baseline and a check."""
    seeds = range(len(next(iter(measures.values()))))
    found = [
        alarms({key: (values[list(old)], values[list(new)]) for key, values in measures.items()})
        for old in combinations(seeds, old_seeds)
        for new in combinations(sorted(set(seeds) - set(old)), new_seeds)
    ]
    print(f"{name}, {len(measures)} measures, {old_seeds} against {new_seeds}: ", end="")
    print(f"{sum(map(bool, found))} of {len(found)}", dict(Counter(key for each in found for key in each)))


if __name__ == "__main__":
    simulate()
    ci = {}
    for group in Baseline.load(Path(__file__).parents[2] / ".ci/baseline.json").groups:
        for name, unit, by_method in (("score", 1, group.scores), ("rank", 100, group.rank_correlations)):
            for method, values in by_method.items():
                ci[group.task, method, name] = unit * np.array(list(values.values()))
    for name, measures in (("ci", ci), ("fpg_gridworld", shipped("fpg_gridworld", 10))):
        split(name, measures, 3, 3)
        split(name, measures, 7, 3)

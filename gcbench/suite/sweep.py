"""Searching over params, with as many trials for each method, on seeds and episodes that no report uses."""

import itertools
import math
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import Any

from gcbench.errors import InputError, describe_unknown
from gcbench.fields import as_number, normal_name
from gcbench.results.folder import ResultsFolder, Row
from gcbench.suite.file import Suite
from gcbench.suite.plan import Choices, check_suite

TUNING_SEEDS = (1000, 1001)
MAX_TRIALS = 1_000

type Trial = dict[str, Any]


@dataclass(frozen=True)
class Axis:
    """`[METHOD:]KEY=A,B,C` lists values, and `[METHOD:]KEY=LOW..HIGH` spans a range."""

    method: str | None
    key: str
    values: list[Any]
    is_range: bool

    @classmethod
    def parse(cls, text: str) -> Axis:
        name, _, values = text.rpartition("=")
        method, _, key = name.rpartition(":")
        is_range = ".." in values
        parsed = [as_number(value.strip()) for value in values.split(".." if is_range else ",")]
        if not key or "" in parsed:
            raise InputError(f"--param {text}: expected KEY=A,B,C or KEY=LOW..HIGH")
        if is_range and (
            len(parsed) != 2 or any(isinstance(end, str) for end in parsed) or parsed[0] >= parsed[1]
        ):
            raise InputError(f"--param {text}: a range is two rising numbers, such as 1e-4..1e-2")
        return cls(
            normal_name(method) or None,
            key.strip(),
            parsed if is_range else list(dict.fromkeys(parsed)),
            is_range,
        )

    def draw(self, rng: random.Random, default: Any) -> Any:
        """A positive range that spans a factor of ten or more is drawn evenly in its logarithm."""
        if not self.is_range:
            return rng.choice(self.values)
        low, high = self.values
        value = low * (high / low) ** rng.random() if 0 < 10 * low <= high else rng.uniform(low, high)
        # A default of None says nothing of the param's type, so the range's ends decide.
        whole = all(isinstance(each, int) for each in (self.values if default is None else [default]))
        return round(value) if whole else float(f"{value:.3g}")


@dataclass(frozen=True)
class Sweep:
    suite: Suite
    choices: Choices

    def ranking(self, folder: ResultsFolder, cells: Sequence[Row]) -> str:
        """Each method's trials, best first, by their mean over the sweep's own cells."""
        trials, scores = self.choices.trials, defaultdict[str, list[float]](list)
        for row in cells:
            for record in map(folder.record, row.records.values()):
                scores[row.method].append(
                    record.score if record and math.isfinite(record.score) else -math.inf
                )
        means = {name: fmean(scores[name]) for name in trials}
        methods = list(dict.fromkeys(method for method, _ in trials.values()))
        order = sorted(trials, key=lambda name: (methods.index(trials[name][0]), -means[name]))
        lines = [
            f"{'failed' if math.isinf(means[name]) else f'{means[name]:.1f}':>7}  {name}" for name in order
        ]
        return "\n".join(
            [f"Mean score on tuning episodes, seeds {', '.join(map(str, self.choices.seeds))}:", *lines]
        )


def plan_sweep(
    suite: Suite, choices: Choices, axes: Sequence[Axis], trials: int | None, search_seed: int
) -> Sweep:
    seeds = choices.seeds or TUNING_SEEDS
    if shared := sorted(set(seeds) & set(suite.header.seeds)):
        raise InputError(f"seed {shared[0]} is one that the suite reports; tune on others with --seeds")
    pairings = [pairing for pairing in check_suite(suite, choices) if pairing.method.parts]
    methods = {pairing.method.name: pairing for pairing in pairings}
    for axis in axes:
        if axis.method and axis.method not in {*methods, *(each.naming.ablation for each in pairings)}:
            raise InputError(describe_unknown("trained method", axis.method, methods))
        if axis.key in choices.params:
            raise InputError(f"{axis.key} is given to both --set and --param")

    planned: dict[str, tuple[str, Trial]] = {}
    sizes = {}
    for name, pairing in methods.items():
        names = None, name, pairing.naming.ablation
        own = list({axis.key: axis for axis in axes if axis.method in names}.values())
        if not own:
            raise InputError(f"no --param applies to {name}; give it one, or choose methods with --method")
        for axis in own:
            if axis.key not in pairing.method.keys:
                raise InputError(
                    f"--param: {describe_unknown(f'param of {name}', axis.key, pairing.method.keys)}"
                )
        found = _grid(own) if trials is None else _random(own, trials, search_seed, pairing.params())
        planned |= {
            f"{name} ({', '.join(f'{k}={v}' for k, v in trial.items())})": (name, trial) for trial in found
        }
        sizes[name] = len(found)
    if len(set(sizes.values())) != 1:
        raise InputError(f"each method must get as many trials, and these would be {sizes}; try --trials")
    return Sweep(suite, replace(choices, seeds=seeds, split="tune", methods=list(methods), trials=planned))


def _grid(axes: list[Axis]) -> list[Trial]:
    if any(axis.is_range for axis in axes):
        raise InputError("a range needs a random search: give --trials")
    if (size := math.prod(len(axis.values) for axis in axes)) > MAX_TRIALS:
        raise InputError(f"the grid has {size:,} points, and the limit is {MAX_TRIALS:,}; try --trials")
    return [
        dict(zip((axis.key for axis in axes), values, strict=True))
        for values in itertools.product(*(axis.values for axis in axes))
    ]


def _random(axes: list[Axis], count: int, seed: int, defaults: dict[str, Any]) -> list[Trial]:
    rng, distinct = random.Random(seed), dict[str, Trial]()
    for _ in range(100 * count):
        trial = {axis.key: axis.draw(rng, defaults[axis.key]) for axis in axes}
        distinct[repr(trial)] = trial
        if len(distinct) == count:
            return list(distinct.values())
    raise InputError(f"--trials {count}: these params have only {len(distinct)} combinations")

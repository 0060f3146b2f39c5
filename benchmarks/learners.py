"""Learners built as a suite builds them, and the cost of their updates."""

from pathlib import Path
from typing import Any

from benchmarks.timing import Usage, measure
from benchmarks.toy import toy_data, toy_learner
from gcbench.api import Learner
from gcbench.engine.step import EagerUpdate
from gcbench.suite.file import MethodEntry
from gcbench.suite.methods import LEARNER, flatten, resolve_method

BATCHES = 16


def make_learner(algo: str, policy: str | None = None, part: str = LEARNER, **params: Any) -> Learner:
    """One part of a method, with `params` changed in that part."""
    method = resolve_method(MethodEntry(name=algo, policy=policy), (), Path())
    return toy_learner(method, method.configure(flatten({part: params} if part else params, ())), part)


def measure_update(learner: Learner, update: EagerUpdate, seconds: float) -> Usage:
    """Of one update in a round of batches drawn beforehand, once any compiling is done."""
    batches = learner.draw(toy_data(), (BATCHES, learner.config.batch_size))
    usage = measure(lambda: update.run_round(batches.copy), seconds)
    return Usage(usage.seconds / BATCHES, usage.peak_bytes)

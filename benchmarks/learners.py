"""Learners built as a suite builds them, and their updates as work to be timed."""

from itertools import cycle
from pathlib import Path
from typing import Any

from benchmarks.timing import Work
from benchmarks.toy import toy_data, toy_learner
from gcbench.api import Learner
from gcbench.suite.file import MethodEntry
from gcbench.suite.methods import LEARNER, flatten, resolve_method

BATCHES = 8


def make_learner(algo: str, policy: str | None = None, part: str = LEARNER, **params: Any) -> Learner:
    """One part of a method, with `params` changed in that part."""
    method = resolve_method(MethodEntry(name=algo, policy=policy), (), Path())
    return toy_learner(method, method.configure(flatten({part: params} if part else params, ())), part)


def updating(learner: Learner) -> Work:
    """One update a call, on batches drawn beforehand."""
    drawn = learner.draw(toy_data(), (BATCHES, learner.config.batch_size))
    batches = cycle([{name: tensor[i] for name, tensor in drawn.items()} for i in range(BATCHES)])
    return lambda: learner.update(next(batches))

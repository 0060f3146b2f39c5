"""Speeding a learner's update up from outside, so that each loss is written once, in plain PyTorch."""

import os

from gcbench.api import Learner
from gcbench.engine.step.captured import CapturedUpdate
from gcbench.engine.step.compiled import CompiledUpdate
from gcbench.engine.step.eager import EagerUpdate

__all__ = ["EagerUpdate", "accelerate"]

WORTH_COMPILING = 400  # updates; a count and not a time, so that a warm cache changes no result


def accelerate(learner: Learner, device: str) -> EagerUpdate:
    if device != "cpu":
        return CapturedUpdate(learner)
    if learner.config.steps < WORTH_COMPILING or os.environ.get("GCBENCH_STEP") == "eager":
        return EagerUpdate(learner.update)
    return CompiledUpdate(learner, may_round=os.environ.get("GCBENCH_STEP") != "float32")

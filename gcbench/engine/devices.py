"""Choosing a device."""

from typing import Literal

import torch

from gcbench.api import Learner
from gcbench.engine.step import accelerate as accelerate
from gcbench.errors import InputError

type Device = Literal["auto", "cpu", "cuda"]
# Weights times batch size. Below this, an update is mostly overhead, and cores in parallel do as well.
GPU_WORTHY = 10**9


def require(device: Device) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: PyTorch finds no CUDA device")


def choose(device: Device, learner: Learner) -> str:
    if device != "auto":
        return device
    work = sum(parameter.numel() for parameter in learner.parameters()) * learner.config.batch_size
    return "cuda" if work >= GPU_WORTHY and torch.cuda.is_available() else "cpu"


def move(learners: list[Learner], device: str) -> None:
    for module in (module for learner in learners for module in learner.to(device).modules()):
        if isinstance(module, Learner):
            module.task.move_to(device)

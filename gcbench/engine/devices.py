"""Choosing a device, and speeding an update up on it from outside."""

from typing import Literal

import torch

from gcbench.api import Batch, Learner, Losses
from gcbench.engine.loop import Update
from gcbench.errors import InputError

type Device = Literal["auto", "cpu", "cuda"]
# Weights times batch size. Below this, an update is mostly overhead, and cores in parallel do as well.
GPU_WORTHY = 10**9
EAGER_UPDATES = 3  # they create Adam's state and the libraries' workspaces, which a capture must not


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


def accelerate(learner: Learner, device: str) -> Update:
    return CapturedUpdate(learner) if device == "cuda" else learner.update


class CapturedUpdate:
    """Replays `update` as one CUDA graph, on inputs that are copied into fixed tensors."""

    def __init__(self, learner: Learner) -> None:
        self.learner, self.calls = learner, 0
        self.graph, self.stream = torch.cuda.CUDAGraph(), torch.cuda.Stream()
        self.inputs: Batch = {}
        self.losses: Losses = {}

    def __call__(self, batch: Batch) -> Losses:
        self.calls += 1
        if self.calls <= EAGER_UPDATES:
            self.stream.wait_stream(torch.cuda.current_stream())
            with torch.cuda.stream(self.stream):
                losses = self.learner.update(batch)
            torch.cuda.current_stream().wait_stream(self.stream)
            return losses
        if not self.inputs:
            self.inputs = {name: tensor.clone() for name, tensor in batch.items()}
            self.learner.optimizer.zero_grad()
            with torch.cuda.graph(self.graph):
                self.losses = self.learner.update(self.inputs)
        for name, tensor in batch.items():
            self.inputs[name].copy_(tensor)
        self.graph.replay()
        return self.losses

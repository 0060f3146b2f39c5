"""Choosing a device, and sharing a machine's GPUs among workers."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

import torch
from filelock import FileLock, Timeout

from gcbench.api import Learner, Part
from gcbench.errors import InputError
from gcbench.results.cache import cache_folder

type Device = Literal["auto", "cpu", "cuda"]
# Weights times batch size. Below this, a core does an update in about a millisecond, and the cores
# side by side do as well as one GPU.
GPU_WORTHY = 6 * 10**7
WORKER_MEMORY = 6 * 2**30  # bytes of a GPU set aside for each worker: enough for the papers' sizes
MOST_WORKERS = 4  # on one GPU; more would only take turns


def require(device: Device) -> None:
    if device == "cuda" and not torch.cuda.is_available():
        raise InputError("--device cuda: PyTorch finds no CUDA device")


def is_worth_a_gpu(learner: Learner) -> bool:
    return sum(each.numel() for each in learner.parameters()) * learner.config.batch_size >= GPU_WORTHY


@contextmanager
def claim(device: Device, learner: Learner) -> Iterator[str]:
    """The device to train on. For a GPU, this waits until one has room."""
    if device == "cpu" or (device == "auto" and not (is_worth_a_gpu(learner) and torch.cuda.is_available())):
        yield "cpu"
        return
    index, place = _take_place()
    try:
        with torch.cuda.device(index):
            yield f"cuda:{index}"
    finally:
        torch.cuda.empty_cache()
        place.release()


def describe(device: str) -> str:
    return "the CPU" if device == "cpu" else f"{device}, {torch.cuda.get_device_name(device)}"


def move(parts: list[Part], device: str) -> None:
    for module in (module for part in parts for module in part.to(device).modules()):
        if isinstance(module, Part):
            module.task.move_to(device)


def _take_place() -> tuple[int, FileLock]:
    """Wait for a worker's slot, spreading workers over the GPUs. Slots are file locks that all runs share."""
    gpus = [torch.cuda.get_device_properties(index) for index in range(torch.cuda.device_count())]
    places = [
        (index, FileLock(cache_folder("gpus") / f"{gpu.uuid}-{number}.lock"))
        for number in range(MOST_WORKERS)
        for index, gpu in enumerate(gpus)
        if number < max(1, gpu.total_memory // WORKER_MEMORY)
    ]
    while True:
        for index, place in places:
            with suppress(Timeout):
                place.acquire(blocking=False)
                return index, place
        time.sleep(1)

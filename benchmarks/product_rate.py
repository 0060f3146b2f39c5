"""The most floating-point operations a second that this core does in matrix products."""

from collections.abc import Callable, Iterator
from functools import partial

import torch

from benchmarks.timing import typical_seconds
from gcbench.engine.step.compiler.machine import this_core
from gcbench.engine.step.compiler.program import Program

SIDES = (128, 256, 512)
REPEATS = 8


def best_rates(seconds: float) -> dict[str, float]:
    """By precision: the best of MKL, oneDNN and gcbench's own product, on square matrices."""
    precisions = ["float32", *["bfloat16"] * this_core().gains_from_bfloat16]
    return {
        precision: max(
            2 * side**3 * REPEATS / typical_seconds(products, seconds / 4)
            for side in SIDES
            for products in _contenders(side, getattr(torch, precision))
        )
        for precision in precisions
    }


def _contenders(side: int, dtype: torch.dtype) -> Iterator[Callable[[], object]]:
    left, right = torch.randn(2, side, side).to(dtype)
    yield lambda: [left @ right for _ in range(REPEATS)]
    if torch.backends.mkldnn.is_available():
        packed = torch.ops.mkldnn._reorder_linear_weight(right, side)
        linear = partial(torch.ops.mkldnn._linear_pointwise, left, packed, None, "none", [], "")
        yield lambda: [linear() for _ in range(REPEATS)]
    left, right, batch = left.float(), right.float(), {"unused": torch.zeros(REPEATS)}
    program = Program(lambda _: {"corner": (left @ right)[0, 0]}, batch, this_core(), dtype == torch.bfloat16)
    yield partial(program.run, batch)

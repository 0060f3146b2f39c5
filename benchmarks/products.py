"""Matrix products, against the most that the core can multiply."""

import ctypes
from collections.abc import Iterator
from functools import partial

import torch

from benchmarks.effort import Effort
from benchmarks.table import Row, Table
from benchmarks.timing import Work, fastest_seconds
from gcbench.engine.step.compiler.assembly import Function
from gcbench.engine.step.compiler.expressions import View
from gcbench.engine.step.compiler.listing import WIDE
from gcbench.engine.step.compiler.machine import load_code, this_core
from gcbench.engine.step.compiler.products import WORD, multiply_add
from gcbench.engine.step.compiler.program import ATTRIBUTES, Program

PRECISIONS = ["float32", *["bfloat16"] * this_core().gains_from_bfloat16]
ROWS, WIDTHS = 256, (64, 128, 256, 512)
REPEATS = 8
PASSES = 200_000  # of the loop that only multiplies


def tables(effort: Effort) -> Iterator[Table]:
    yield Table(
        "Matrix products",
        f"GFLOP/s of a layer on {ROWS} rows, at the fastest. oneDNN has its weights packed beforehand, and "
        "both of PyTorch's have their factors rounded beforehand; gcbench's figure includes that work. "
        "The core's best is a loop of multiply-adds that touches no memory.",
        [_row(precision, width, effort.seconds / 2) for precision in PRECISIONS for width in WIDTHS],
    )


def best_rate(precision: str, seconds: float) -> float:
    """FLOP/s that no product can exceed."""
    core, code, per_word = this_core(), Function(), WORD.itemsize // getattr(torch, precision).itemsize
    lanes, count = core.lanes, core.tile_rows * core.tile_vectors
    memory = View.scratch((count, lanes))
    places = [code.address(memory, [(index, lanes)]) for index in range(count)]
    factor = code.load(places[0], WORD, lanes, lanes)
    sums = [code.variable(code.load(place, WORD, lanes, lanes)) for place in places]
    with code.loop(PASSES):
        for total in sums:
            code.set(total, multiply_add(code, factor, factor, code.get(total), per_word))
    for place, total in zip(places, sums, strict=True):
        code.store(place, code.get(total), lanes)
    engine, zeros = (
        load_code(f"define void @spin{code.text()}\n{ATTRIBUTES}", core),
        torch.zeros(memory.shape),
    )
    spin = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(engine.get_function_address("spin"))
    return 2 * per_word * lanes * count * PASSES / fastest_seconds(partial(spin, zeros.data_ptr()), seconds)


def _row(precision: str, width: int, seconds: float) -> Row:
    rates = {
        name: 2 * ROWS * width**2 * REPEATS / fastest_seconds(products, seconds)
        for name, products in _contenders(width, getattr(torch, precision))
    } | {"The core's best": best_rate(precision, seconds)}
    return {"Precision": precision, "Width": str(width)} | {
        x: f"{rate / 1e9:.0f}" for x, rate in rates.items()
    }


def _contenders(width: int, dtype: torch.dtype) -> Iterator[tuple[str, Work]]:
    inputs, weight = torch.randn(ROWS, width), torch.randn(width, width)
    left, right = inputs.to(dtype), weight.to(dtype)
    yield "PyTorch's default", lambda: [left @ right.T is None for _ in range(REPEATS)]
    if torch.backends.mkldnn.is_available():
        packed = torch.ops.mkldnn._reorder_linear_weight(right, ROWS)
        linear = partial(torch.ops.mkldnn._linear_pointwise, left, packed, None, "none", [], "")
        yield "oneDNN", lambda: [linear() is None for _ in range(REPEATS)]
    if dtype == torch.float32 or width >= WIDE:
        batch, rounds = {"unused": torch.zeros(REPEATS)}, dtype == torch.bfloat16
        program = Program(lambda _: {"corner": (inputs @ weight.T)[0, 0]}, batch, this_core(), rounds)
        yield "gcbench", partial(program.run, batch)

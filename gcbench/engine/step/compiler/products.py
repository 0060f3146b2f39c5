"""The code of matrix products: a tile of the result stays in registers, while panels of the factors go by."""

import torch

from gcbench.engine.step.compiler.assembly import Function, Index, Vector, splat
from gcbench.engine.step.compiler.machine import Core
from gcbench.engine.step.compiler.statements import Packing, Product

WORD = torch.float32  # what a lane holds: one float32, or the bits of two bfloat16


def product_function(product: Product, core: Core) -> Function:
    code, (rows, columns) = Function(), product.target.shape
    for column, width in code.blocks(columns, core.tile_vectors * core.lanes):
        for row, height in code.blocks(rows, core.tile_rows):
            _write_tile(code, product, core.lanes, (row, height), (column, width))
    return code


def _write_tile(
    code: Function, product: Product, lanes: int, rows: tuple[Index, int], columns: tuple[Index, int]
) -> None:
    (row, height), (column, width) = rows, columns
    target, left, right, depth = product.target, product.left, product.right, product.right.shape[1]
    if len(left.shape) == 2:
        row_stride, depth_stride = left.strides
        left_corner = code.address(left, [(row, row_stride)])
    else:
        row_stride, depth_stride = 1, lanes
        lane = code.emit(f"urem i64 {row}, {lanes}")
        left_corner = code.address(left, [(row, depth), (lane, 1 - depth)])
    right_corner, starts = code.address(right, [(column, depth)]), range(0, width, lanes)
    sums = [[code.variable(splat(0, WORD, lanes)) for _ in starts] for _ in range(height)]

    def load(corner: str, stride: int, *terms: tuple[Index, int]) -> Vector:
        address = code.moved(corner, [(index, step * WORD.itemsize) for index, step in terms])
        return code.load(address, WORD, lanes, lanes, stride)

    with code.loop(depth) as k:
        factors = [load(right_corner, 1, (k, lanes), (start, depth)) for start in starts]
        for i, places in enumerate(sums):
            element = load(left_corner, 0, (k, depth_stride), (i, row_stride))
            for place, factor in zip(places, factors, strict=True):
                code.set(place, _multiply_add(code, element, factor, code.get(place), product.in_bfloat16))
    for i, places in enumerate(sums):
        for start, place in zip(starts, places, strict=True):
            down, across = target.strides
            address = code.address(target, [(row, down), (i, down), (column, across), (start, across)])
            code.store(address, code.get(place), min(lanes, width - start), across)


def _multiply_add(code: Function, x: Vector, y: Vector, total: Vector, in_bfloat16: bool) -> Vector:
    if not in_bfloat16:
        return code.intrinsic("fmuladd", WORD, total.lanes, x, y, total)
    pairs = (code.convert("bitcast", each, torch.bfloat16, 2 * each.lanes) for each in (y, x))
    return code.intrinsic("x86.avx512bf16.dpbf16ps.512", WORD, total.lanes, total, *pairs)


def packing_function(packing: Packing, core: Core) -> Function:
    """Reads along whichever axis lies together in memory."""
    code = Function()
    write = _pack_columns if packing.matrix.strides[0] == 1 else _pack_rows
    write(code, packing, core.lanes)
    return code


def _pack_rows(code: Function, packing: Packing, lanes: int) -> None:
    matrix, per_word = packing.matrix, 1 + packing.in_bfloat16
    (depth, width), (down, across) = matrix.shape, matrix.strides
    for row, height in code.blocks(depth, per_word):
        for column, count in code.blocks(width, lanes):
            lines = [splat(0, WORD, lanes)] * per_word
            for i in range(height):
                address = code.address(matrix, [(row, down), (i, down), (column, across)])
                lines[i] = code.load(address, WORD, lanes, count, across)
            line = _as_words(code, _interleave(code, *lines)) if packing.in_bfloat16 else lines[0]
            place = [(column, packing.panels.shape[1]), (row, lanes // per_word)]
            code.store(code.address(packing.panels, place), line, lanes)


def _pack_columns(code: Function, packing: Packing, lanes: int) -> None:
    matrix, per_word = packing.matrix, 1 + packing.in_bfloat16
    (depth, width), across = matrix.shape, matrix.strides[1]
    for column, count in code.blocks(width, lanes):
        for row, height in code.blocks(depth, per_word * lanes):
            square = [splat(0, WORD, lanes)] * lanes
            for j in range(count):
                address = code.address(matrix, [(row, 1), (column, across), (j, across)])
                line = code.load(address, WORD, per_word * lanes, height)
                square[j] = _as_words(code, line) if packing.in_bfloat16 else line
            for i, line in enumerate(_transpose(code, square)[: -(-height // per_word)]):
                place = [(column, packing.panels.shape[1]), (row, lanes // per_word), (i, lanes)]
                code.store(code.address(packing.panels, place), line, lanes)


def _transpose(code: Function, square: list[Vector]) -> list[Vector]:
    """Interleaving the two halves log2(side) times over does it."""
    side = len(square)
    for _ in range(side.bit_length() - 1):
        both = [_interleave(code, square[i], square[i + side // 2]) for i in range(side // 2)]
        square = [code.shuffle(x, x, range(start, start + side)) for x in both for start in (0, side)]
    return square


def _interleave(code: Function, *pair: Vector) -> Vector:
    first, second = pair
    return code.shuffle(first, second, (i // 2 + i % 2 * first.lanes for i in range(2 * first.lanes)))


def _as_words(code: Function, line: Vector) -> Vector:
    return code.convert("bitcast", code.convert("fptrunc", line, torch.bfloat16), WORD, line.lanes // 2)

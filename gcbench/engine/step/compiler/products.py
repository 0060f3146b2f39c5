"""The code of matrix products: a tile of the result stays in registers, while panels of the factors go by."""

import torch

from gcbench.engine.step.compiler.assembly import Function, Index, Vector, splat
from gcbench.engine.step.compiler.expressions import View
from gcbench.engine.step.compiler.machine import Core
from gcbench.engine.step.compiler.statements import Packing, Product

BLOCK = 256  # rows of the left factor that stay in the second cache while the right one goes by
BAND = 16  # rows that are packed together, so that both sides stay in the first cache
WORD = torch.float32  # what a lane holds: one float32, or the bits of two bfloat16


def product_function(product: Product, core: Core) -> Function:
    code, (rows, columns) = Function(), product.target.shape
    for block, block_rows in code.blocks(rows, BLOCK):
        for column, width in code.blocks(columns, core.tile_vectors * core.lanes):
            for row, height in code.blocks(block_rows, core.tile_rows):
                first_row = code.total([(block, 1), (row, 1)])
                _write_tile(code, product, core.lanes, (first_row, height), (column, width))
    return code


def _write_tile(
    code: Function, product: Product, lanes: int, rows: tuple[Index, int], columns: tuple[Index, int]
) -> None:
    (row, height), (column, width) = rows, columns
    left, right, per_word = product.left, product.right, _per_word(product.left)
    words, starts = -(-product.depth // per_word), range(0, width, lanes)
    cells = [(i, start, min(lanes, width - start)) for i in range(height) for start in starts]

    def address(view: View, i: int, start: int) -> str:
        down, across = view.strides
        return code.address(view, [(row, down), (i, down), (column, across), (start, across)])

    def initial(i: int, start: int, count: int) -> Vector:
        if not product.bias:
            return splat(0, WORD, lanes)
        return code.load(address(product.bias, i, start), WORD, lanes, count, product.bias.strides[1])

    # Strides, in elements: to the next row or column of the tile, and to the next word of the sum.
    if len(left.shape) == 2:
        down, left_on = left.strides[0], left.strides[1] * per_word
        left_corner = [(row, down)]
    else:
        down, left_on = per_word, left.strides[1]
        left_corner = [(row, words * down), (code.emit(f"urem i64 {row}, {lanes}"), down - words * down)]
    across, right_on = (
        (1, right.strides[0]) if len(right.shape) == 2 else (words * per_word, right.strides[1])
    )

    sums = [code.variable(initial(*cell)) for cell in cells]
    with code.loop(words) as k:
        elements = [code.address(left, [*left_corner, (k, left_on), (i, down)]) for i in range(height)]
        lines = {x: code.address(right, [(column, across), (k, right_on), (x, across)]) for x in starts}
        for (i, start, count), place in zip(cells, sums, strict=True):
            element = code.load(elements[i], WORD, lanes, lanes, stride=0)
            line = code.load(lines[start], WORD, lanes, count if len(right.shape) == 2 else lanes)
            code.set(place, multiply_add(code, element, line, code.get(place), per_word))
    for (i, start, count), place in zip(cells, sums, strict=True):
        code.store(address(product.target, i, start), code.get(place), count, product.target.strides[1])


def multiply_add(code: Function, x: Vector, y: Vector, total: Vector, per_word: int) -> Vector:
    if per_word == 1:
        return code.intrinsic("fmuladd", WORD, total.lanes, x, y, total)
    pairs = (code.convert("bitcast", each, torch.bfloat16, 2 * each.lanes) for each in (y, x))
    return code.intrinsic("x86.avx512bf16.dpbf16ps.512", WORD, total.lanes, total, *pairs)


def packing_function(packing: Packing, core: Core) -> Function:
    """Reads along whichever axis lies together in memory."""
    code = Function()
    write = _pack_columns if packing.matrix.strides[0] == 1 else _pack_rows
    write(code, packing.panels, packing.matrix, core.lanes)
    return code


def _pack_rows(code: Function, panels: View, matrix: View, lanes: int) -> None:
    (depth, width), (down, across), per_word = matrix.shape, matrix.strides, _per_word(matrix)
    bits = WORD if per_word == 1 else torch.int16
    for band, rows in code.blocks(depth, BAND):
        for column, count in code.blocks(width, lanes):
            for row, height in code.blocks(rows, per_word):
                lines = [splat(0, bits, lanes)] * per_word
                for i in range(height):
                    address = code.address(matrix, [(band, down), (row, down), (i, down), (column, across)])
                    lines[i] = code.load(address, bits, lanes, count, across)
                line = _interleave(code, *lines) if per_word == 2 else lines[0]
                place = [(column, panels.shape[1] * per_word), (band, lanes), (row, lanes)]
                code.store(code.address(panels, place), line, line.lanes)


def _pack_columns(code: Function, panels: View, matrix: View, lanes: int) -> None:
    (depth, width), across, per_word = matrix.shape, matrix.strides[1], _per_word(matrix)
    for column, count in code.blocks(width, lanes):
        for word, height in code.blocks(-(-depth // per_word), lanes):
            square = [splat(0, WORD, lanes)] * lanes
            for j in range(count):
                address = code.address(matrix, [(word, per_word), (column, across), (j, across)])
                square[j] = code.load(address, WORD, lanes, height)
            for i, line in enumerate(_transpose(code, square)[:height]):
                place = [(column, panels.shape[1] * per_word), (word, panels.shape[2]), (i, panels.shape[2])]
                code.store(code.address(panels, place), line, lanes)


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


def _per_word(matrix: View) -> int:
    return WORD.itemsize // matrix.dtype.itemsize

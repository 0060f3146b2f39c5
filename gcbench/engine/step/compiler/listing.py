"""The statements of a recording so far, and the memory that they refer to."""

import math
from collections import Counter

import torch
from torch import Tensor
from torch.multiprocessing.reductions import StorageWeakRef

from gcbench.engine.step.compiler.expressions import Buffer, Expression, Shape, View, constant, load
from gcbench.engine.step.compiler.machine import Core
from gcbench.engine.step.compiler.statements import Assignment, Packing, Product, Reduction, Statement

MOST_NUMBERS = 2**14
SHALLOW = 4  # a product that sums so few terms is cheaper as a formula
WIDE = 128  # a product whose every side is this long may round its factors to bfloat16


class Listing:
    def __init__(self, core: Core, in_bfloat16: bool) -> None:
        self.core, self.in_bfloat16 = core, in_bfloat16
        self.statements: list[Statement] = []
        # A weak reference lets a tensor's memory go, and yet keeps its identity from being used again.
        self._buffers: dict[StorageWeakRef, Buffer] = {}
        self._numbers = torch.zeros(MOST_NUMBERS)
        self._number_view, self._number_count = self.view(self._numbers), 0
        self._number_values = self._numbers.numpy()
        self._versions: Counter[Buffer] = Counter()
        self._prepared: dict[tuple[View, int, str], View] = {}

    def view(self, tensor: Tensor, is_new: bool = False) -> View:
        """A tensor that is first seen as an argument was there before, and is read where it lies."""
        storage = tensor.untyped_storage()
        if (key := StorageWeakRef(storage)) not in self._buffers:
            self._buffers[key] = Buffer(storage.nbytes(), None if is_new else tensor)
        return View(
            self._buffers[key],
            tensor.dtype,
            tuple(tensor.shape),
            tensor.stride(),
            int(tensor.storage_offset()),
        )

    def number(self, value: float) -> Expression:
        """Read from a table, so that the same code serves every task and every setting."""
        self._number_values[self._number_count] = value
        self._number_count += 1
        return load(self._number_view.narrow(0, self._number_count - 1).axes())

    def add(self, statement: Statement) -> None:
        self.statements.append(statement)
        self._versions.update(view.buffer for view in statement.writes)

    def assign(
        self, target: View, value: Expression, shape: Shape | None = None, reduction: Reduction | None = None
    ) -> Expression:
        """Returns the target's new value."""
        if math.prod(target.shape):
            self.add(Assignment.of(target, value.to(target.dtype), shape, reduction))
        return load(target)

    def multiply(self, target: View, left: View, right: View) -> None:
        (rows, depth), columns = left.shape, right.shape[1]
        if depth == 1 or (depth <= SHALLOW and right.strides[1] == 1):
            first, *others = (load(left.narrow(1, k)) * load(right.narrow(0, k)) for k in range(depth))
            self.assign(target, sum(others, first))
        elif rows == 1 or columns == 1:
            terms = load(left.unsqueeze(2)) * load(right)
            self.assign(target.unsqueeze(1), terms, (rows, depth, columns), "sum")
        else:
            rounded = self.in_bfloat16 and min(rows, depth, columns) >= WIDE
            if left.strides[1] != 1:
                left = self._packed(left.axes(1, 0), rounded)
            elif rounded:
                left = self._in_pairs(left)
            self.add(Product(target, left, self._packed(right, rounded), rounded))

    def _packed(self, matrix: View, rounded: bool) -> View:
        key = matrix, self._versions[matrix.buffer], "rounded panels" if rounded else "panels"
        if key not in self._prepared:
            (depth, width), lanes = matrix.shape, self.core.lanes
            self._prepared[key] = View.scratch((-(-width // lanes), -(-depth // (1 + rounded)), lanes))
            self.add(Packing(self._prepared[key], matrix, rounded))
        return self._prepared[key]

    def _in_pairs(self, matrix: View) -> View:
        """Rounded to bfloat16, and seen as words that hold two neighbours of a row."""
        key = matrix, self._versions[matrix.buffer], "pairs"
        if key not in self._prepared:
            rows, depth = matrix.shape
            self._prepared[key] = pairs = View.scratch((rows, -(-depth // 2)))
            halves = View(pairs.buffer, torch.bfloat16, (rows, depth + depth % 2), (depth + depth % 2, 1))
            self.assign(halves.narrow(1, 0, depth), load(matrix))
            self.assign(halves.narrow(1, depth, depth % 2), constant(0))
        return self._prepared[key]

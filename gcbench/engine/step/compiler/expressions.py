"""Places in memory, and formulas for one element that is computed from them."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor

type Shape = tuple[int, ...]
type Operand = Expression | float


@dataclass(eq=False)
class Buffer:
    """A tensor's storage. It is scratch space, unless it has an `owner` that outlives the update."""

    size: int  # bytes
    owner: Tensor | None = None


class View(NamedTuple):
    """Counts elements, as a tensor does."""

    buffer: Buffer
    dtype: torch.dtype
    shape: Shape
    strides: Shape
    offset: int = 0

    @classmethod
    def scratch(cls, shape: Shape, dtype: torch.dtype = torch.float32) -> View:
        strides = tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))
        return cls(Buffer(math.prod(shape) * dtype.itemsize), dtype, shape, strides)

    def axes(self, *order: int) -> View:
        return self._replace(
            shape=tuple(self.shape[axis] for axis in order),
            strides=tuple(self.strides[axis] for axis in order),
        )

    def expand(self, shape: Shape) -> View:
        own = (stride if size > 1 else 0 for size, stride in zip(self.shape, self.strides, strict=True))
        return self._replace(shape=shape, strides=(*[0] * (len(shape) - len(self.shape)), *own))

    def narrow(self, axis: int, start: int, size: int = 1) -> View:
        shape = (*self.shape[:axis], size, *self.shape[axis + 1 :])
        return self._replace(shape=shape, offset=self.offset + start * self.strides[axis])

    def unsqueeze(self, axis: int) -> View:
        shape, strides = self.shape, self.strides
        return self._replace(
            shape=(*shape[:axis], 1, *shape[axis:]), strides=(*strides[:axis], 0, *strides[axis:])
        )

    def overlaps(self, other: View) -> bool:
        """False only if it is sure: one ends before the other starts, or they are columns side by side."""
        if self.buffer is not other.buffer:
            return False
        if self.dtype != other.dtype:
            return True
        first, second = sorted((self, other), key=lambda view: view.offset)
        gap = second.offset - first.offset
        row = math.gcd(*(stride for stride in (*self.strides, *other.strides) if stride > 1))
        if row and first._reach(below=2) < gap % row < row - second._reach(below=2):
            return False
        return gap <= first._reach()

    def _reach(self, below: float = math.inf) -> int:
        """From the first element to the last, along axes with such strides."""
        return sum((size - 1) * x for size, x in zip(self.shape, self.strides, strict=True) if x < below)


@dataclass(eq=False, slots=True)
class Expression:
    """Operands have one dtype, to which plain numbers are converted."""

    operation: str
    dtype: torch.dtype
    operands: tuple[Expression, ...] = ()
    view: View | None = None  # of a load or a position
    number: float = 0  # of a constant

    def apply(self, operation: str, *others: Operand, dtype: torch.dtype | None = None) -> Expression:
        return Expression(operation, dtype or self.dtype, (self, *map(self.like, others)))

    def like(self, other: Operand) -> Expression:
        return other if isinstance(other, Expression) else constant(other, self.dtype)

    def to(self, dtype: torch.dtype) -> Expression:
        if dtype == self.dtype:
            return self
        return ~self.equals(0) if dtype == torch.bool else self.apply("convert", dtype=dtype)

    def equals(self, other: Operand) -> Expression:
        return self.apply("equal", other, dtype=torch.bool)

    def __lt__(self, other: Operand) -> Expression:
        return self.apply("less", other, dtype=torch.bool)

    def __le__(self, other: Operand) -> Expression:
        return self.apply("at_most", other, dtype=torch.bool)

    def __gt__(self, other: Operand) -> Expression:
        return self.like(other) < self

    def __ge__(self, other: Operand) -> Expression:
        return self.like(other) <= self

    def __add__(self, other: Operand) -> Expression:
        return self.apply("add", other)

    def __sub__(self, other: Operand) -> Expression:
        return self.apply("subtract", other)

    def __rsub__(self, other: float) -> Expression:
        return self.like(other) - self

    def __mul__(self, other: Operand) -> Expression:
        return self.apply("multiply", other)

    def __truediv__(self, other: Operand) -> Expression:
        return self.apply("divide", other)

    def __rtruediv__(self, other: float) -> Expression:
        return self.like(other) / self

    def __and__(self, other: Operand) -> Expression:
        return self.apply("and", other)

    def __or__(self, other: Operand) -> Expression:
        return self.apply("or", other)

    def __invert__(self) -> Expression:
        return self.apply("xor", -1)

    def __neg__(self) -> Expression:
        return self * -1

    def __abs__(self) -> Expression:
        return self.apply("fabs") if self.dtype.is_floating_point else where(self < 0, -self, self)

    __radd__, __rmul__ = __add__, __mul__


def constant(number: float, dtype: torch.dtype = torch.float32) -> Expression:
    return Expression("constant", dtype, number=number)


def load(view: View) -> Expression:
    return Expression("load", view.dtype, view=view)


def position(shape: Shape, axis: int) -> Expression:
    """Each element's index along an axis."""
    strides = tuple(int(each == axis % len(shape)) for each in range(len(shape)))
    return Expression("position", torch.int32, view=View(Buffer(0), torch.int32, shape, strides))


def where(condition: Expression, then: Operand, otherwise: Operand) -> Expression:
    typed = next((each for each in (then, otherwise) if isinstance(each, Expression)), constant(0))
    return Expression("select", typed.dtype, (condition, typed.like(then), typed.like(otherwise)))


def maximum(x: Expression, y: Operand) -> Expression:
    """NaN if either is, as in PyTorch, so that a run that diverges shows it."""
    return where((x > y) | ~x.equals(x), x, y)


def minimum(x: Expression, y: Operand) -> Expression:
    return where((x < y) | ~x.equals(x), x, y)


def leaves(expression: Expression) -> dict[Expression, View]:
    """Its loads and positions."""
    found, seen, pending = {}, {expression}, [expression]
    while pending:
        each = pending.pop()
        if each.view:
            found[each] = each.view
        pending += [operand for operand in each.operands if operand not in seen]
        seen.update(each.operands)
    return found

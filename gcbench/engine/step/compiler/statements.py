"""What a recording consists of. Each kind knows the memory that it reads and writes."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from torch.utils._pytree import tree_leaves

from gcbench.engine.step.compiler.expressions import Expression, Shape, View, leaves

type Reduction = Literal["sum", "max", "min"]
type Statement = Assignment | Packing | Product | Call


@dataclass(eq=False)
class Assignment:
    """`target = value` for each element. A reduction combines along the axes where the target stays put."""

    target: View
    value: Expression
    views: dict[Expression, View]  # the value's leaves, with the target's axes
    reduction: Reduction | None = None

    @classmethod
    def of(
        cls, target: View, value: Expression, shape: Shape | None = None, reduction: Reduction | None = None
    ) -> Assignment:
        """Broadcast to `shape`, with axes in the order of memory, so that equal loops look equal."""
        shape = target.shape if shape is None else shape
        target, views = (
            target.expand(shape),
            {leaf: each.expand(shape) for leaf, each in leaves(value).items()},
        )
        widest = max([target, *views.values()], key=lambda view: sum(map(bool, view.strides)))
        axes = [axis for axis, size in enumerate(shape) if size > 1]
        axes.sort(key=lambda axis: -(widest.strides[axis] or math.inf))
        if all(target.strides[axis] for axis in axes):
            reduction = None
        return cls(
            target.axes(*axes), value, {leaf: each.axes(*axes) for leaf, each in views.items()}, reduction
        )

    @property
    def reads(self) -> list[View]:
        return [view for leaf, view in self.views.items() if leaf.operation == "load"]

    @property
    def writes(self) -> list[View]:
        return [self.target]


@dataclass(eq=False)
class Packing:
    """Lays a [depth, width] matrix out as a product reads it: [panels, depth, lanes], padded with zeros.

    In bfloat16, each lane holds a pair of rows.
    """

    panels: View
    matrix: View

    @property
    def reads(self) -> list[View]:
        return [self.matrix]

    @property
    def writes(self) -> list[View]:
        return [self.panels]


@dataclass(eq=False)
class Product:
    """A factor with three axes is in panels: `right`'s own, and those of `left`'s transpose."""

    target: View
    left: View
    right: View
    depth: int
    bias: View | None

    @property
    def reads(self) -> list[View]:
        return [view for view in (self.left, self.right, self.bias) if view]

    @property
    def writes(self) -> list[View]:
        return [self.target]


@dataclass(eq=False)
class Call:
    """Left to PyTorch, such as a convolution or a random draw. Views stand in for tensors."""

    function: Callable[..., Any]
    arguments: tuple[tuple[Any, ...], dict[str, Any]]
    results: Any
    changed: list[View] = field(default_factory=list)  # arguments that it writes to
    is_random: bool = False

    @property
    def reads(self) -> list[View]:
        return views_in(self.arguments)

    @property
    def writes(self) -> list[View]:
        return views_in(self.results) + self.changed


def is_view(value: object) -> bool:
    return isinstance(value, View)


def views_in(tree: object) -> list[View]:
    return [each for each in tree_leaves(tree, is_view) if is_view(each)]

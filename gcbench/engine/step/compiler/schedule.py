"""Dropping unused statements, fusing the rest into loops, and placing their scratch space."""

from bisect import insort
from collections import defaultdict
from dataclasses import dataclass, field

from gcbench.engine.step.compiler.expressions import Buffer, Shape, View
from gcbench.engine.step.compiler.statements import Assignment, Call, Packing, Product, Statement

MOST_FUSED = 48  # assignments in a loop; more would spill registers
CACHE_LINE = 64
STAGGER = 5 * CACHE_LINE  # between buffers, or those of a loop would all compete for the same cache sets

type Kernel = Loop | Packing | Product | Call


@dataclass(eq=False)
class Loop:
    """Assignments of one shape, which hand their values on in registers."""

    shape: Shape
    assignments: list[Assignment] = field(default_factory=list)
    reduced: tuple[int, ...] | None = None  # axes, once it has a reduction
    writes: list[View] = field(default_factory=list)  # only those that are read elsewhere

    @property
    def reads(self) -> list[View]:
        """Only those from memory."""
        made, found = set(), dict[View, None]()
        for each in self.assignments:
            found |= {view: None for view in each.reads if view not in made}
            made.add(each.target)
        return list(found)

    def has_room_for(self, assignment: Assignment) -> bool:
        axes = _reduced_axes(assignment)
        fits = self.shape == assignment.target.shape and len(self.assignments) < MOST_FUSED
        return fits and (axes is None or self.reduced in (None, axes))

    def add(self, assignment: Assignment) -> None:
        self.assignments.append(assignment)
        if assignment.reduction:
            self.reduced = _reduced_axes(assignment)


def schedule(statements: list[Statement], results: list[View]) -> list[Kernel]:
    kernels = _fuse(_used(statements, results))
    wanted = {view.buffer for kernel in kernels for view in kernel.reads} | {each.buffer for each in results}
    for loop in (kernel for kernel in kernels if isinstance(kernel, Loop)):
        targets = dict.fromkeys(each.target for each in loop.assignments)
        loop.writes = [view for view in targets if view.buffer in wanted or view.buffer.owner is not None]
    return kernels


def _used(statements: list[Statement], results: list[View]) -> list[Statement]:
    wanted, kept = {view.buffer for view in results}, []
    for statement in reversed(statements):
        matters = any(view.buffer in wanted or view.buffer.owner is not None for view in statement.writes)
        if matters or (isinstance(statement, Call) and statement.is_random):
            kept.append(statement)
            wanted.update(view.buffer for view in statement.reads)
    return kept[::-1]


def _fuse(statements: list[Statement]) -> list[Kernel]:
    """Each statement joins a loop that shares its data, if that comes after all else that it waits for."""
    order: dict[Kernel, tuple[int, ...]] = {}
    accesses: defaultdict[Buffer, dict[tuple[View, bool, Kernel], None]] = defaultdict(dict)
    for number, statement in enumerate(statements):
        own = [(view, False) for view in statement.reads] + [(view, True) for view in statement.writes]
        earliest: tuple[int, ...] = ()
        neighbours: dict[Kernel, None] = {}
        for view, writes in own:
            for other, other_writes, kernel in accesses[view.buffer]:
                is_elementwise = view == other and isinstance(kernel, Loop) and all(view.strides)
                if is_elementwise:
                    neighbours[kernel] = None
                if (writes or other_writes) and view.overlaps(other):
                    earliest = max(earliest, order[kernel] if is_elementwise else (*order[kernel], 0))
        home: Kernel
        if isinstance(statement, Assignment):
            loops = (each for each in neighbours if isinstance(each, Loop) and order[each] >= earliest)
            home = max(
                (loop for loop in loops if loop.has_room_for(statement)),
                key=order.__getitem__,
                default=Loop(statement.target.shape),
            )
            home.add(statement)
        else:
            home = statement
        # A weight moves as soon as its gradient is there, while that is still in the cache.
        is_urgent = isinstance(statement, Assignment) and statement.target.buffer.owner is not None
        order.setdefault(home, (*(earliest or (-1,)), number) if is_urgent else (number,))
        for view, writes in own:
            accesses[view.buffer][view, writes, home] = None
    return sorted(order, key=order.__getitem__)


def _reduced_axes(assignment: Assignment) -> tuple[int, ...] | None:
    strides = assignment.target.strides
    return tuple(axis for axis, stride in enumerate(strides) if not stride) if assignment.reduction else None


def place_scratch(kernels: list[Kernel], results: list[View]) -> tuple[dict[Buffer, int], int]:
    """Each scratch buffer's offset in one arena, and its size. Reusing space keeps the work in the cache."""
    uses = [[view.buffer for view in (*kernel.reads, *kernel.writes)] for kernel in kernels]
    uses.append([view.buffer for view in results])
    last_use = {buffer: time for time, buffers in enumerate(uses) for buffer in buffers}
    offsets: dict[Buffer, int] = {}
    taken: list[tuple[int, int, int]] = []  # start, end, last use
    for time, buffers in enumerate(uses):
        taken = [each for each in taken if each[2] >= time]
        for buffer in buffers:
            if buffer.owner is None and buffer not in offsets:
                start, size = 0, -(-buffer.size // CACHE_LINE) * CACHE_LINE + STAGGER
                for other_start, other_end, _ in taken:
                    if start + size <= other_start:
                        break
                    start = max(start, other_end)
                offsets[buffer] = start
                insort(taken, (start, start + size, last_use[buffer]))
    return offsets, max((offset + buffer.size for buffer, offset in offsets.items()), default=0)

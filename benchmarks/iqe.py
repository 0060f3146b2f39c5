"""The length of a union of intervals, which is the work in IQE, against its definition."""

from collections.abc import Callable, Iterator
from functools import partial

import torch
from torch import Tensor

from benchmarks.effort import Effort, small_and_large
from benchmarks.table import Row, Table, duration, growth, memory, speed_up
from benchmarks.timing import Work, measure, typical_seconds
from gcbench.engine.step.compiler.machine import this_core
from gcbench.engine.step.compiler.program import Program
from gcbench.nets.intervals import union_length


def tables(effort: Effort) -> Iterator[Table]:
    paper_batch = 64 if effort.quick else 4096
    yield Table(
        "IQE",
        "The components of IQE, forward and backward, compiled as in an update. The baseline is the plain "
        "definition in torch: sort the intervals and add up what each reaches beyond those before it. "
        "Values and gradients are checked to agree. The last row has the QRL paper's components.",
        [*_rows(small_and_large(256), 128, 8, effort), *_rows((paper_batch,), 2048, 32, effort)],
    )


def sorted_union_length(left: Tensor, right: Tensor) -> Tensor:
    """[batch, unions, intervals] ends, since sorting is fastest along the last axis."""
    starts, order = left.sort(dim=-1)
    ends = right.gather(-1, order)
    reached = torch.cat([starts[..., :1].detach() - 1, ends.cummax(dim=-1).values[..., :-1]], dim=-1)
    return (ends - torch.maximum(starts, reached)).relu().sum(dim=-1)


def _rows(batches: tuple[int, ...], latent_size: int, component_size: int, effort: Effort) -> Iterator[Row]:
    usages = []
    for batch in batches:
        # Distinct ends, since either of two that coincide may take the gradient.
        shape = (batch, latent_size // component_size, 2 * component_size)
        ends = (torch.rand(shape).argsort() / component_size).chunk(2, dim=-1)
        ours = partial(_both_ways, union_length, *(end.mT.contiguous() for end in ends))
        plain = partial(_both_ways, sorted_union_length, *(end.contiguous() for end in ends))
        lengths, *gradients = ours()
        torch.testing.assert_close((lengths, *(each.mT for each in gradients)), plain())

        eager = typical_seconds(ours, effort.seconds)
        usages.append(measure(_compiled(*ours.args[1:]), effort.seconds))
        baseline = measure(plain, effort.seconds)
        yield (
            {"Batch x latent": f"{batch} x {latent_size}", "Component size": str(component_size)}
            | speed_up(usages[-1].seconds, baseline.seconds)
            | {"Eager": duration(eager), "Baseline's memory": memory(baseline.peak_bytes)}
            | growth(usages[-1], usages[0])
        )


def _compiled(left: Tensor, right: Tensor) -> Work:
    def both_ways(_: object) -> dict[str, Tensor]:
        return dict(zip("abc", _both_ways(union_length, left, right), strict=True))

    batch = {"unused": torch.zeros(1)}
    return partial(Program(both_ways, batch, this_core(), in_bfloat16=False).run, batch)


def _both_ways(length: Callable[[Tensor, Tensor], Tensor], left: Tensor, right: Tensor) -> tuple[Tensor, ...]:
    lengths = length(left.requires_grad_(), right.requires_grad_())
    return lengths, *torch.autograd.grad(lengths.sum(), (left, right))

"""The length of a union of intervals, without sorting.

A union's length is the sum of its right ends less the sum of its left ends, and an interval's end is
one of those exactly when no other interval covers it. So two masks give the value and the gradient.
Of ends that coincide, the first interval's counts.
"""

from typing import Any

import numpy as np
import torch
from numba import njit
from numpy.typing import NDArray
from torch import Tensor
from torch.autograd.function import once_differentiable

LANES = 256  # unions that the CPU kernel compares side by side: enough to vectorise, few enough for the cache

type Values = NDArray[np.floating]
type Masks = NDArray[np.bool_]  # [left and right, batch, intervals, unions]


def union_length(left: Tensor, right: Tensor) -> Tensor:
    """[batch, intervals, unions] ends to [batch, unions] lengths. Backward intervals are empty."""
    if left.is_cpu:
        lengths: Tensor = _UnionLengthCPU.apply(left, right)
        return lengths
    left_exposed, right_exposed = exposed_ends(left.detach(), right.detach())
    return torch.addcmul(right * right_exposed, left, left_exposed, value=-1).sum(dim=1)


def exposed_ends(left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    """The two masks in tensor operations, for any device."""
    filled = right > left
    low, high = torch.where(filled, left, torch.inf)[:, None], right[:, None]  # the covering interval, axis 2
    order = torch.arange(left.shape[1], device=left.device)
    earlier = (order < order[:, None])[:, :, None]
    start, end = left[:, :, None], right[:, :, None]
    start_covered = (torch.where(earlier, low <= start, low < start) & (start <= high)).any(dim=2)
    end_covered = (torch.where(earlier, end <= high, end < high) & (low <= end)).any(dim=2)
    return (filled & ~start_covered).to(left.dtype), (filled & ~end_covered).to(left.dtype)


# An operation of PyTorch's, so that a recording of an update sees it whole.
_OPERATIONS = torch.library.Library("gcbench", "FRAGMENT")
_OPERATIONS.define("union_length(Tensor left, Tensor right) -> (Tensor, Tensor)")


def _lengths_and_masks(left: Tensor, right: Tensor) -> tuple[Tensor, Tensor]:
    lengths, exposed = _measure(_values(left), _values(right))
    return torch.from_numpy(lengths), torch.from_numpy(exposed)


_OPERATIONS.impl("union_length", _lengths_and_masks, "CPU")


class _UnionLengthCPU(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, left: Tensor, right: Tensor) -> Tensor:
        both: tuple[Tensor, Tensor] = torch.ops.gcbench.union_length(left, right)
        lengths, context.exposed = both
        return lengths

    @staticmethod
    @once_differentiable
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        left_exposed, right_exposed = context.exposed
        return -gradient[:, None] * left_exposed, gradient[:, None] * right_exposed


def _values(tensor: Tensor) -> Values:
    return tensor.detach().contiguous().numpy()


# The kernel's computed indices are unsigned, since a check for negative ones would keep loops scalar.
@njit(cache=True)
def _measure(left: Values, right: Values) -> tuple[Values, Masks]:
    batch, intervals, unions = left.shape
    rows = max(1, LANES // unions)
    lengths, exposed = (
        np.zeros(batch * unions, left.dtype),
        np.empty((2, batch, intervals, unions), np.bool_),
    )
    low, high = np.zeros((2, intervals, rows * unions), left.dtype)
    starts, ends = np.zeros((2, rows * unions), left.dtype)
    for first in range(0, batch, rows):
        count = min(rows, batch - first)
        for row in range(count):
            for i in range(intervals):
                for union in range(unions):
                    low[i, np.uint64(row * unions + union)] = left[first + row, i, union]
                    high[i, np.uint64(row * unions + union)] = right[first + row, i, union]
        for i in range(intervals):
            _find_exposed(low, high, i, starts, ends)
            for lane in range(count * unions):
                place = np.uint64(first * unions + lane)
                lengths[place] += high[i, lane] * ends[lane] - low[i, lane] * starts[lane]
            for row in range(count):
                for union in range(unions):
                    at = np.uint64(row * unions + union)
                    exposed[0, first + row, i, union] = starts[at] > 0
                    exposed[1, first + row, i, union] = ends[at] > 0
    return lengths.reshape(batch, unions), exposed


@njit(inline="always")
def _find_exposed(low: Values, high: Values, i: int, starts: Values, ends: Values) -> None:
    """Set `starts` and `ends` to 1 in the lanes where that end of interval `i` counts, else to 0."""
    for lane in range(len(starts)):
        starts[lane] = ends[lane] = low[i, lane] < high[i, lane]
    # Multiplying, because a conditional store is several times slower on some processors.
    for earlier in range(i):
        for lane in range(len(starts)):
            s, e, lo, hi = low[i, lane], high[i, lane], low[earlier, lane], high[earlier, lane]
            starts[lane] *= np.float32(not ((lo < hi) & (lo <= s) & (s <= hi)))
            ends[lane] *= np.float32(not ((lo < hi) & (lo <= e) & (e <= hi)))
    for later in range(i + 1, len(low)):
        for lane in range(len(starts)):
            s, e, lo, hi = low[i, lane], high[i, lane], low[later, lane], high[later, lane]
            starts[lane] *= np.float32(not ((lo < s) & (s <= hi)))
            ends[lane] *= np.float32(not ((lo <= e) & (e < hi)))

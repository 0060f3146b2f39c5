"""Where a dataset's objects come to rest, found from its states alone."""

from functools import lru_cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from gcbench.api import Sampler

STILL = 1e-4  # deviations: a coordinate that changes less in a step lies still
STIRRED = 1e-2  # and objects that change more are being moved
WITHOUT_RESTS = 50  # steps to a goal, in data where nothing comes to rest


class Rests(NamedTuple):
    rows: Tensor  # those after which their walk's objects move, and settle again
    settled: Tensor  # for each, the row where they have
    matters: Tensor  # [goal]: the coordinates that are rearranged on the way


@lru_cache(maxsize=1)
def find_rests(data: Sampler, stillness: float, settle: int, salience: float) -> Rests:
    """An object's coordinates lie still for a share of the steps, which those of a driven body never do."""
    rows = torch.arange(len(data.states), device=data.states.device)
    spread = data.achieved.std(dim=0)
    scaled = data.achieved / spread.clamp(min=1e-6)
    changes = (scaled[data.after(rows, 1)] - scaled).abs()
    is_object = (changes < STILL).float().mean(dim=0) >= stillness
    is_stirred = (changes * is_object).amax(dim=1) > STIRRED
    is_quiet = ~functional.pad(is_stirred, (0, settle)).unfold(0, settle, 1).any(dim=1)
    arrivals = (is_stirred & is_quiet[1:]).nonzero()[:, 0] + 1
    following = torch.searchsorted(arrivals, rows, right=True)
    settled = functional.pad(arrivals, (0, 1), value=len(rows))[following]
    has_one = settled + settle <= data.after(rows, len(rows))
    if not has_one.any():
        rows = rows[data.after(rows, 1) > rows]
        return Rests(rows, data.after(rows, WITHOUT_RESTS), torch.ones_like(is_object))
    rows, settled = rows[has_one], settled[has_one]
    moved = (scaled[settled] - scaled[rows])[is_quiet[rows]].norm(dim=0) * is_object
    return Rests(rows, settled, moved >= salience * moved.max())

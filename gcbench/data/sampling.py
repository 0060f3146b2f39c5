"""Drawing states and relabelled goals from walks."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from gcbench.data.geometry import Geometry
from gcbench.data.walks import Walks
from gcbench.errors import InputError

Shape = tuple[int, ...]

LANDMARK_CANDIDATES = 4096


class Sampler:
    """Draws row numbers, with which `states`, `actions` and `achieved` are then indexed.

    No row that it derives from another lies beyond a reset.
    """

    def __init__(
        self,
        states: Tensor,
        actions: Tensor,
        last: Tensor,
        goal_size: int,
        costs: Tensor | None = None,
        read_pursued: Callable[[], NDArray[np.float32]] | None = None,
        has_geometry: bool = True,
    ) -> None:
        """`last` has the end of each row's walk, and `costs` the cost of each row's step; by default 1."""
        self.states, self.actions, self.achieved, self._last = states, actions, states[:, :goal_size], last
        self._spent = None if costs is None else costs.double().cumsum(0) - costs
        self._read_pursued = read_pursued
        self.has_geometry = has_geometry
        self.drawable: Tensor | None = None  # [rows]: if given, `rows` keeps to these
        self._pools: dict[tuple[int, float], Tensor] = {}
        self._landmarks: dict[int, Tensor] = {}

    @classmethod
    def of(cls, walks: Walks, device: str = "cpu", has_geometry: bool = True) -> Sampler:
        states, actions, last = (
            torch.as_tensor(x, device=device) for x in (walks.states, walks.actions, walks.last)
        )
        costs = None if walks.costs is None else torch.as_tensor(walks.costs, device=device)
        return cls(states, actions, last, walks.goal_size, costs, walks.read_pursued, has_geometry)

    @classmethod
    def of_episodes(
        cls,
        states: Tensor,
        actions: Tensor,
        goal_size: int,
        stride: float,
        has_geometry: bool = True,
        steps: Tensor | None = None,
    ) -> Sampler:
        """Of [episodes, rows, columns], which are padding beyond each one's `steps`.

        `stride` is given, so that it does not drift as a policy improves.
        """
        episodes, length = states.shape[:2]
        firsts = length * torch.arange(episodes, device=states.device)
        last = (firsts + (length - 1 if steps is None else steps)).repeat_interleave(length)
        sampler = cls(states.flatten(0, 1), actions.flatten(0, 1), last, goal_size, has_geometry=has_geometry)
        sampler.stride = stride
        return sampler

    @cached_property
    def pursued(self) -> Tensor:
        """[rows, goal]: what the data's collector was after, for a method that does not relabel."""
        if self._read_pursued is None:
            raise InputError("only a Minari dataset says which goals its collector pursued; relabel instead")
        return torch.as_tensor(self._read_pursued(), device=self.states.device)

    @cached_property
    def stride(self) -> float:
        """The mean distance that a step moves in goal space."""
        rows = self._rows_with_room(1)
        return float((self.achieved[rows + 1] - self.achieved[rows]).norm(dim=1).mean())

    @property
    def geometry(self) -> Geometry | None:
        return Geometry(self.stride) if self.has_geometry else None

    def rows(self, shape: Shape, room: int = 1, evenness: float = 0.0) -> Tensor:
        """Rows with at least `room` steps after them.

        `evenness` runs from 0, as often as the data visits a place, to 1, equally over the covered area.
        """
        if (room, evenness) not in self._pools:
            self._pools[room, evenness] = self._even_out(self._rows_with_room(room), evenness)
        pool = self._pools[room, evenness]
        return _at(pool, torch.randint(len(pool), shape, device=pool.device))

    def after(self, rows: Tensor, steps: Tensor | int) -> Tensor:
        """The rows `steps` later, or their walk's last."""
        return torch.minimum(rows + steps, _at(self._last, rows))

    def cost(self, rows: Tensor, later_rows: Tensor) -> Tensor:
        """What the walk paid from each row to a later one."""
        return (
            later_rows - rows if self._spent is None else self._spent[later_rows] - self._spent[rows]
        ).float()

    def mean_action(self, rows: Tensor, later_rows: Tensor) -> Tensor:
        """Over the steps from each row to a later one. Zero where there are none."""
        total = _at(self._action_sums, later_rows) - _at(self._action_sums, rows)
        return total.float() / (later_rows - rows).clamp(min=1)[..., None]

    @cached_property
    def _action_sums(self) -> Tensor:
        return self.actions.double().cumsum(0) - self.actions

    def is_near(self, rows: Tensor, goal: Tensor, strides: float) -> Tensor:
        """Whether each row achieves its goal, to within so many strides.

        At 0, or without a geometry, only the very same does.
        """
        if not strides or not self.geometry:
            return (self.achieved[rows] == goal).all(dim=-1)
        return self.geometry.is_near(_at(self.achieved, rows), goal, strides)

    def future(self, rows: Tensor, discount: float) -> Tensor:
        """Later rows of the same walk, k >= 1 steps on with probability ∝ discount^k."""
        steps = torch.rand(rows.shape, device=rows.device).neg().log1p() / math.log(discount)
        return self.after(rows, steps.long() + 1)

    def goal_rows(self, rows: Tensor, discount: float, random_share: float, evenness: float = 0.0) -> Tensor:
        """Hindsight goals: each from its row's future or, with chance `random_share`, from anywhere."""
        is_random = torch.rand(rows.shape, device=rows.device) < random_share
        return torch.where(is_random, self.rows(rows.shape, evenness=evenness), self.future(rows, discount))

    def window(self, rows: Tensor, steps: int) -> Tensor:
        """Each row and the `steps - 1` after it, along a new last axis. Draw them with that much room."""
        return rows[..., None] + torch.arange(steps, device=rows.device)

    def region(self, rows: Tensor, regions: int) -> Tensor:
        """Which of so many landmarks, spread over the visited goal space, is nearest to each row."""
        if regions == 1:
            return torch.zeros_like(rows)
        if regions not in self._landmarks:
            self._landmarks[regions] = self._far_apart(regions)
        return torch.cdist(self.achieved[rows].float(), self._landmarks[regions]).argmin(dim=-1)

    def _far_apart(self, count: int) -> Tensor:
        """Visited places, each the farthest from those before it."""
        places = self.achieved[:: math.ceil(len(self.achieved) / LANDMARK_CANDIDATES)].float()
        chosen, gaps = [places[0]], torch.full_like(places[:, 0], math.inf)
        for _ in range(count - 1):
            gaps = gaps.minimum((places - chosen[-1]).norm(dim=1))
            chosen.append(places[gaps.argmax()])
        return torch.stack(chosen)

    def _rows_with_room(self, room: int) -> Tensor:
        has_room = torch.arange(room, len(self._last) + room, device=self._last.device) <= self._last
        rows = torch.nonzero(has_room if self.drawable is None else has_room & self.drawable)
        if not len(rows):
            raise ValueError(f"the method needs walks of {room} steps, and the dataset has none so long")
        return rows[:, 0]

    def _even_out(self, rows: Tensor, evenness: float) -> Tensor:
        """Repeat rows in rarely visited parts of goal space, and thin out the crowded ones."""
        if not evenness or not self.geometry:
            return rows
        keys = self.geometry.patch(self.achieved[rows])
        # The constant keeps a stray visit from counting as much as a well-known place.
        weights = (torch.bincount(keys)[keys].double() + 20) ** -evenness
        quota = (weights.cumsum(0) * (len(rows) / weights.sum())).long()
        return rows.repeat_interleave(quota.diff(prepend=quota.new_zeros(1)))


def _at(table: Tensor, rows: Tensor) -> Tensor:
    """The same as `table[rows]`, but faster."""
    return table.index_select(0, rows.flatten()).view(*rows.shape, *table.shape[1:])

"""A dataset as it was read, before its episodes are joined into walks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcbench.data.findings import UnreadableError
from gcbench.data.walks import Walks

SAME_WITHIN = 1e-5


@dataclass(frozen=True)
class ActionBounds:
    """In the environment's units: a number for each component, or one for all."""

    low: tuple[float, ...] = (-1.0,)
    high: tuple[float, ...] = (1.0,)

    def per_component(self, size: int) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        if not {len(self.low), len(self.high)} <= {1, size}:
            raise UnreadableError(
                "actions", f"have {size} components, but the environment's have {len(self.low)}"
            )
        low, high = (np.full(size, bound, dtype=np.float32) for bound in (self.low, self.high))
        if not (np.isfinite([low, high]).all() and (low < high).all()):
            raise UnreadableError("actions", "each needs a finite low bound, and a finite high one above it")
        return low, high


@dataclass(frozen=True)
class Labels:
    """The fields that relabelling has no use for, in the rows of `Episodes`."""

    desired_goals: NDArray[np.float32]
    rewards: NDArray[np.float32]
    terminations: NDArray[np.float32]
    truncations: NDArray[np.float32]


@dataclass(frozen=True)
class Episodes:
    """Episodes end to end. One of n steps has n + 1 rows."""

    observations: NDArray[np.float32]  # [rows, observation]
    achieved_goals: NDArray[np.float32]  # [rows, goal]
    actions: NDArray[np.float32]  # [rows, action], taken from that row; a filler on an episode's last row
    firsts: NDArray[np.int64]  # [episodes]: each one's first row
    action_low: NDArray[np.float32]
    action_high: NDArray[np.float32]
    numbered: bool = True  # false where the file has rows, but no episodes that a message could name
    resets: tuple[int, ...] = ()  # rows inside episodes whose step was a reset

    @cached_property
    def lasts(self) -> NDArray[np.int64]:
        return np.append(self.firsts[1:] - 1, len(self.observations) - 1)

    @cached_property
    def stepped(self) -> NDArray[np.bool_]:
        """[rows]: whether the next row follows from this one."""
        stepped = np.ones(len(self.observations), dtype=bool)
        stepped[self.lasts] = stepped[list(self.resets)] = False
        return stepped

    @cached_property
    def goal_columns(self) -> dict[int, int]:
        """For each column of the achieved goal, the observation's first column that repeats it, if any."""
        goals, observations = self.achieved_goals, self.observations
        if goals is observations:
            return {column: column for column in range(goals.shape[1])}
        sample, columns = spread_over(len(observations), 1000), {}
        for goal, values in enumerate(goals.T):
            likely = (np.abs(values[sample, None] - observations[sample]) <= SAME_WITHIN).all(axis=0)
            for column in np.flatnonzero(likely).tolist():
                if (np.abs(values - observations[:, column]) <= SAME_WITHIN).all():
                    columns[goal] = column
                    break
        return columns

    @cached_property
    def other_columns(self) -> tuple[int, ...]:
        return tuple(sorted(set(range(self.observations.shape[1])) - set(self.goal_columns.values())))

    @cached_property
    def states(self) -> NDArray[np.float32]:
        others = [self.observations[:, column] for column in self.other_columns]
        return np.stack([*self.achieved_goals.T, *others], axis=1)

    def locate(self, rows: NDArray[np.int64]) -> str:
        """Name the first of these rows as the user's file does, and count the rest."""
        if not self.numbered:
            return f"row {rows[0]}" + (f" (and {len(rows) - 1:,} more)" if len(rows) > 1 else "")
        episodes = np.searchsorted(self.firsts, rows, side="right") - 1
        others = len(np.unique(episodes)) - 1
        place = f"episode {episodes[0]}, step {rows[0] - self.firsts[episodes[0]]}"
        return place + (f" (and {others:,} more episodes)" if others else "")

    @cached_property
    def joined_rows(self) -> NDArray[np.int64]:
        """The rows of the walks: all but those that the next episode repeats as its first."""
        has_steps = self.lasts > self.firsts
        firsts, lasts = self.firsts[has_steps], self.lasts[has_steps]
        continued = (self.states[lasts[:-1]] == self.states[firsts[1:]]).all(axis=1) & self.stepped[
            firsts[1:]
        ]
        kept = self.stepped | np.roll(self.stepped, 1)
        kept[lasts[:-1][continued]] = False
        return np.flatnonzero(kept)

    def join(self) -> Walks:
        """Join each episode that begins where the one before it ended. Actions are scaled and clipped."""
        rows = self.joined_rows
        ends = np.flatnonzero(~self.stepped[rows])
        actions = self.actions.take(rows, axis=0)
        for column, low, high in zip(actions.T, self.action_low, self.action_high, strict=True):
            column -= (high + low) / 2
            column /= (high - low) / 2
        actions[ends] = 0
        return Walks(
            states=self.states.take(rows, axis=0),
            actions=actions.clip(-1, 1, out=actions),
            last=np.repeat(ends, np.diff(ends, prepend=-1)),
            goal_size=self.achieved_goals.shape[1],
            other_columns=self.other_columns,
        )


def spread_over(rows: int, count: int) -> NDArray[np.int64]:
    """The same `count` rows each time, or all if there are fewer. Every nth row could align with resets."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, count), replace=False))

"""A dataset as it was read, before its episodes are joined into walks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from gcbench.data.walks import Walks

SAME_WITHIN = 1e-5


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

    @cached_property
    def lasts(self) -> NDArray[np.int64]:
        return np.append(self.firsts[1:] - 1, len(self.observations) - 1)

    @cached_property
    def stepped(self) -> NDArray[np.bool_]:
        """[rows]: whether the next row follows from this one."""
        stepped = np.ones(len(self.observations), dtype=bool)
        stepped[self.lasts] = False
        return stepped

    @cached_property
    def goal_columns(self) -> dict[int, int]:
        """For each column of the achieved goal, the observation's column that repeats it in most rows."""
        sample = spread_over(len(self.observations), 1000)
        gaps = np.abs(self.achieved_goals[sample, :, None] - self.observations[sample, None, :])
        agreement = (gaps <= SAME_WITHIN).mean(axis=0)  # [goal, observation]
        return {goal: int(shares.argmax()) for goal, shares in enumerate(agreement) if shares.max() > 0.5}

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
        continued = (self.states[lasts[:-1]] == self.states[firsts[1:]]).all(axis=1)
        kept = self.stepped.copy()
        kept[lasts[np.append(~continued, True)]] = True
        return np.flatnonzero(kept)

    def join(self) -> Walks:
        """Join each episode that begins where the one before it ended."""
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
    """The same `count` rows each time, or all if there are fewer. A stride could fall in step with resets."""
    return np.sort(np.random.default_rng(0).choice(rows, min(rows, count), replace=False))

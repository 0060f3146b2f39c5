"""Checks of the numbers that training reads, row by row."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gcbench.data.episodes import Episodes
from gcbench.data.findings import Finding, Level

LARGEST = 1e15  # beyond this a number's square, summed over a batch, overflows float32


def check_finite(
    episodes: Episodes, fields: dict[str, NDArray[np.float32]], level: Level
) -> Iterator[Finding]:
    for field, values in fields.items():
        if not -LARGEST < values.min() <= values.max() < LARGEST:
            rows = np.nonzero(~(np.abs(values) < LARGEST))[0]
            yield Finding(level, field, f"NaN, infinite or enormous at {episodes.locate(np.unique(rows))}")


def check_values(episodes: Episodes) -> Iterator[Finding]:
    yield from _check_actions(episodes)
    if all((column == column[0]).all() for column in episodes.achieved_goals.T):
        yield Finding("error", "achieved_goal", "constant, so there is no goal to learn to reach")
    yield from _check_duplicates(episodes)


def _check_actions(episodes: Episodes) -> Iterator[Finding]:
    constant = []
    for index, column in enumerate(episodes.actions.T):
        low, high = episodes.action_low[index], episodes.action_high[index]
        slack = 1e-4 * (high - low)
        outside = (column < low - slack) | (column > high + slack)
        if len(rows := np.flatnonzero(outside & episodes.stepped)):
            place = episodes.locate(rows)
            cause = f"component {index} is {column[rows[0]]:g}, outside [{low:g}, {high:g}], at {place}"
            yield Finding("warning", "actions", f"{cause}; methods get it clipped")
        if column.min().clip(low, high) == column.max().clip(low, high):
            constant.append(index)
    if len(constant) == episodes.actions.shape[1]:
        yield Finding("error", "actions", "constant, so nothing shows what another action would do")
    elif constant:
        yield Finding("note", "actions", f"components {constant} are constant")


def _check_duplicates(episodes: Episodes) -> Iterator[Finding]:
    firsts, lasts = episodes.firsts, episodes.lasts
    # The length and three rows stand for the whole episode.
    landmarks = (firsts, (firsts + lasts) // 2, lasts)
    fields = [field[rows] for field in (episodes.observations, episodes.actions) for rows in landmarks]
    originals: dict[bytes, int] = {}
    sources = [
        originals.setdefault(outline.tobytes(), episode)
        for episode, outline in enumerate(np.column_stack([lasts - firsts, *fields]))
    ]
    if len(copies := np.flatnonzero(sources != np.arange(len(firsts)))):
        copy, original = episodes.locate(firsts[copies]), episodes.locate(firsts[[sources[copies[0]]]])
        yield Finding("warning", "episodes", f"what starts at {copy} duplicates what starts at {original}")

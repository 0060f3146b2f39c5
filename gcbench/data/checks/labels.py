"""Checks of goals, rewards and flags. gcbench relabels, so these faults warn but stop no run."""

from collections.abc import Iterator

import numpy as np

from gcbench.data.checks.values import check_finite
from gcbench.data.episodes import Episodes, Labels
from gcbench.data.findings import Finding


def check_labels(episodes: Episodes, labels: Labels) -> Iterator[Finding]:
    yield from check_finite(
        episodes, {"desired_goal": labels.desired_goals, "rewards": labels.rewards}, "warning"
    )
    followed = episodes.stepped[:-1] & episodes.stepped[1:]
    for field, flags in {"terminations": labels.terminations, "truncations": labels.truncations}.items():
        if len(rows := np.flatnonzero(followed & (flags[:-1] != 0))):
            yield Finding("warning", field, f"set before the episode's end at {episodes.locate(rows)}")

"""Files in the format of D4RL's maze2d: flat arrays, in D4RL's coordinates."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcbench.data.checks.values import check_finite
from gcbench.data.conventions import Reading
from gcbench.data.episodes import SAME_WITHIN, ActionBounds, Episodes
from gcbench.data.findings import Finding, UnreadableError
from gcbench.data.formats.flat import FlatArrays, are_dense
from gcbench.data.formats.hdf5 import open_hdf5

TIME_STEP = 0.01
# The ball covers at most 0.075 in a step. Twice that is borne, for a row lost where the goal changes.
LONGEST_STEP = 0.2
SPEED_SLACK = 0.5  # two steps at full force
MOST_UNMARKED_JUMPS = 0.2  # of the rows; more than any resets would explain


def read_d4rl(path: Path) -> Reading:
    with open_hdf5(path) as file:
        if "episode_0" in file:
            raise UnreadableError(path.name, "this is part of a Minari dataset; name it by its id")
        arrays = FlatArrays(file)
        observations = arrays.vectors("observations")
        rows = len(observations)
        actions = arrays.vectors("actions", rows)
        _require_maze2d(observations=(observations, 4), actions=(actions, 2))
        marked, following = arrays.marked_ends(rows)[:-1], arrays.next_observations(observations)
        rewards = arrays.numbers("rewards", rows) if "rewards" in arrays else np.zeros(rows, np.float32)

    with np.errstate(invalid="ignore", over="ignore"):  # the audit reports what is not finite
        resets = _find_resets(observations, marked)
        if following is not None:
            resets |= marked & (np.abs(following[:-1] - observations[1:]) > SAME_WITHIN).any(axis=1)
    firsts = np.flatnonzero(np.append(True, resets))
    bounds = ActionBounds().per_component(2)
    episodes = Episodes(observations, observations[:, :2], actions, firsts, *bounds, numbered=False)

    findings = list(check_finite(episodes, {"rewards": rewards}, "warning"))
    if len(unmarked := np.flatnonzero(resets & ~marked)):
        place = episodes.locate(unmarked)
        if len(unmarked) > MOST_UNMARKED_JUMPS * rows:
            raise UnreadableError("observations", f"the rows are not in order: a jump at {place}")
        cause = f"a jump with no timeout at {place}; gcbench ends the walk there"
        findings.append(Finding("warning", "observations", cause))
    if resets.all():
        raise UnreadableError("observations", "no row follows from the one before it")
    return Reading(episodes, int(marked.sum()) + 1, dense=are_dense(rewards), findings=tuple(findings))


def _require_maze2d(**fields: tuple[NDArray[np.float32], int]) -> None:
    for name, (values, width) in fields.items():
        if values.shape[1] != width:
            raise UnreadableError(
                name,
                f"has shape {values.shape}, and maze2d calls for {width} columns; "
                "store another environment's data as an .npz file, and give its task an `env`",
            )


def _find_resets(observations: NDArray[np.float32], marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """For each row but the last, whether the next one starts anew.

    A flag alone cannot tell: it marks a reset in some files, and only a new goal in others.
    """
    moves = np.diff(observations[:, :2], axis=0)
    before, after = observations[:-1, 2:], observations[1:, 2:]
    jumps: NDArray[np.bool_] = np.hypot(*moves.T) > LONGEST_STEP
    are_marks_resets = jumps[marked].sum() > marked.sum() / 2
    # A step moves the ball by its new velocity, at a wall too. Two steps leave over the one between them.
    left_over = moves / TIME_STEP - after
    is_step = np.abs(left_over).max(axis=1) < 0.01
    if is_step.mean() < 0.5:  # rounded or noisy numbers, which cannot show a near reset
        return jumps | (marked & are_marks_resets)

    is_repeat = (observations[:-1] == observations[1:]).all(axis=1)
    slowest, fastest = np.minimum(before, after) - SPEED_SLACK, np.maximum(before, after) + SPEED_SLACK
    is_two_steps = ((slowest <= left_over) & (left_over <= fastest)).all(axis=1) | np.roll(is_repeat, 1)
    follows = is_step | is_repeat | (is_two_steps & ~(marked & are_marks_resets))
    resets: NDArray[np.bool_] = jumps | (~follows & np.isfinite(left_over).all(axis=1))
    return resets

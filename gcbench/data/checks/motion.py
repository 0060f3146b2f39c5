"""Checks that each row follows from the one before it, by the action between them."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gcbench.data.episodes import Episodes, spread_over
from gcbench.data.findings import Finding, Level

SHIFTS = (-2, -1, 1, 2)
SAMPLE = 5000
FEWEST_STEPS_FROZEN = 10


def check_jumps(episodes: Episodes, level: Level) -> Iterator[Finding]:
    """A jump is far longer than a brisk step, and than the steps around it, which a fall is not."""
    if not episodes.other_columns:
        return  # a whole observation holds velocities and switches, which do jump
    goals = episodes.achieved_goals
    lengths = np.sqrt(sum(np.square(np.diff(column)) for column in goals.T)) * episodes.stepped[:-1]
    sample = spread_over(len(lengths), 20 * SAMPLE)
    # Leave out rest, or any push of an object that mostly lies still would count.
    moves = lengths[sample][lengths[sample] > 1e-3 * np.linalg.norm(goals.take(sample, axis=0).std(axis=0))]
    if not len(moves):
        return
    brisk = np.quantile(moves, 0.9)
    long = np.flatnonzero(lengths > 6 * brisk)
    around = np.median(lengths.take(long[:, None] + np.arange(-2, 3), mode="clip"), axis=1)
    if len(jumps := long[lengths[long] > 4 * around]):
        yield Finding(
            level,
            "observations",
            f"a jump of {lengths[jumps[0]]:.3g} at {episodes.locate(jumps)}, where a brisk step is "
            f"{brisk:.3g}; a reset must start a new episode",
        )


def check_motion(episodes: Episodes) -> Iterator[Finding]:
    yield from _check_frozen(episodes)
    yield from _check_alignment(episodes)


def _check_frozen(episodes: Episodes) -> Iterator[Finding]:
    """Catch a collector that stored one array again and again, and stretches of a file that are zeros."""
    states, firsts, lasts = episodes.states, episodes.firsts, episodes.lasts
    suspects = (lasts - firsts >= FEWEST_STEPS_FROZEN) & (states[firsts] == states[lasts]).all(axis=1)
    frozen = [
        first
        for first, last in zip(firsts[suspects], lasts[suspects], strict=True)
        if (states[first:last] == states[first]).all() and episodes.actions[first:last].any()
    ]
    if frozen:
        cause = f"never change, whatever the action, from {episodes.locate(np.array(frozen))}"
        yield Finding("error", "observations", cause)


def _check_alignment(episodes: Episodes) -> Iterator[Finding]:
    """A step's own action should explain the change of state better than its neighbours do."""
    rows = spread_over(len(episodes.states), SAMPLE)
    window = rows[:, None] + np.arange(min(SHIFTS), max(SHIFTS) + 1)
    rows = rows[(window[:, 0] >= 0) & episodes.stepped.take(window, mode="clip").all(axis=1)]
    if len(rows) < 20 * (episodes.states.shape[1] + episodes.actions.shape[1]):
        return
    changes = (episodes.states[rows + 1] - episodes.states[rows]).astype(np.float64)
    spread = changes.std(axis=0)
    if not spread.any():
        return
    changes = changes[:, spread > 0] / spread[spread > 0]
    # Collisions follow no linear law, and would drown the steps that do.
    sizes = np.linalg.norm(changes, axis=1)
    calm = sizes <= np.quantile(sizes, 0.9)
    rows, changes = rows[calm], changes[calm]

    states = episodes.states[rows]
    bounds = episodes.action_low, episodes.action_high
    actions = {shift: episodes.actions[rows + shift].clip(*bounds) for shift in (0, *SHIFTS)}
    errors = {shift: _fit_error(changes, states, shifted) for shift, shifted in actions.items()}
    gains = {shift: np.exp(np.log(errors[0] / errors[shift]).mean()) for shift in SHIFTS}
    best = max(gains, key=gains.__getitem__)
    # A noiseless controller's next action gives the next state away, which only looks like a shift.
    rival = actions[best].astype(np.float64)
    follows_from_state = _fit_error(rival, states).sum() < 0.1 * rival.var(axis=0).sum()
    if gains[best] > 1.5 and not follows_from_state:
        cause = f"shifted against the observations: the change at step t follows action t{best:+d}"
        yield Finding("error", "actions", cause)
    elif (errors[0] > 0.98 * _fit_error(changes, states)).all() and not follows_from_state:
        yield Finding("warning", "actions", "show no effect on the observations, as if shuffled")


def _fit_error(targets: NDArray[np.float64], *inputs: NDArray[np.float32]) -> NDArray[np.float64]:
    """Each column's mean squared error under a linear fit, with a floor so that exact fits compare equal."""
    design = np.column_stack([np.ones(len(targets)), *inputs])
    residuals = targets - design @ np.linalg.lstsq(design, targets)[0]
    errors: NDArray[np.float64] = np.square(residuals).mean(axis=0) + 1e-6
    return errors

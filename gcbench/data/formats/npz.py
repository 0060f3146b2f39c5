"""`.npz` files with OGBench's keys."""

import zlib
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from gcbench.data.episodes import SAME_WITHIN, ActionBounds, Episodes
from gcbench.data.findings import UnreadableError
from gcbench.data.formats.flat import END_FLAGS, FlatArrays


def read_npz(path: Path, bounds: ActionBounds) -> Episodes:
    try:
        with NpzFile(path.open("rb"), own_fid=True, allow_pickle=False) as file:
            return _episodes(FlatArrays(file), bounds)
    except (BadZipFile, EOFError, OSError, zlib.error) as error:
        raise UnreadableError(path.name, f"cut off, damaged or not an .npz archive ({error})") from None


def _episodes(arrays: FlatArrays, bounds: ActionBounds) -> Episodes:
    observations = arrays.vectors("observations")
    rows = len(observations)
    actions = arrays.vectors("actions", rows)
    if actions.shape[1] == 1 and arrays.stored["actions"].dtype.kind != "f":
        raise UnreadableError("actions", "are whole numbers; gcbench needs a vector of continuous actions")
    if not any(key in arrays for key in END_FLAGS):
        raise UnreadableError("terminals", "missing; it must be true on the last row of each episode")
    # OGBench's compact form sets terminals on the last two rows, and clears valids on the last alone.
    is_last = ~arrays.flags("valids", rows) if "valids" in arrays else arrays.marked_ends(rows)
    is_last[-1] = True

    goals = arrays.vectors("achieved_goals", rows) if "achieved_goals" in arrays else None
    if (following := arrays.next_observations(observations)) is not None:
        is_last[:-1] |= (np.abs(following[:-1] - observations[1:]) > SAME_WITHIN).any(axis=1)
        if goals is None:  # each row is a whole step, so an episode's last observation needs a row of its own
            ends = np.flatnonzero(is_last)
            observations = np.insert(observations, ends + 1, following[ends], axis=0)
            actions = np.insert(actions, ends + 1, 0, axis=0)
            is_last = np.insert(np.zeros(rows, dtype=bool), ends + 1, True)
    if is_last.all():
        raise UnreadableError("terminals", "true on every row, which leaves no step to learn from")

    # A last row's action is never taken, and may be anything. The audit sees a real one in its place.
    actions[is_last] = actions[is_last.argmin()]
    return Episodes(
        observations,
        observations if goals is None or np.array_equal(goals, observations) else goals,
        actions,
        np.flatnonzero(np.append(True, is_last[:-1])),
        *bounds.per_component(actions.shape[1]),
        numbered=False,
    )

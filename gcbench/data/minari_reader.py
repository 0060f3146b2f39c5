"""Minari's HDF5 layout, read through h5py's low-level calls: most of Minari's own time is wrapping."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import h5py
import numpy as np
from h5py import h5d, h5s, h5t
from numpy.typing import NDArray

from gcbench.data.episodes import Episodes
from gcbench.data.findings import UnreadableError
from gcbench.data.metadata import EPISODES_FILE, Box, Metadata, read_metadata

# What h5py raises for damaged or foreign contents.
HDF5_ERRORS = (OSError, KeyError, RuntimeError, TypeError, ValueError, MemoryError)


@dataclass(frozen=True)
class Labels:
    """The fields that relabelling has no use for, in the rows of `Episodes`."""

    desired_goals: NDArray[np.float32]
    rewards: NDArray[np.float32]
    terminations: NDArray[np.float32]
    truncations: NDArray[np.float32]


@contextmanager
def open_hdf5(path: Path) -> Iterator[h5py.File]:
    try:
        with h5py.File(path, "r") as file:
            yield file
    except HDF5_ERRORS as error:
        raise UnreadableError(path.name, f"missing, cut off or damaged ({error})") from None


def read_episodes(folder: Path, metadata: Metadata) -> Episodes:
    if metadata.data_format != "hdf5":
        raise UnreadableError(
            "data_format", f"gcbench reads hdf5, not {metadata.data_format}; store it with data_format='hdf5'"
        )
    if metadata.total_episodes <= 0 or metadata.total_steps <= 0:
        raise UnreadableError("total_steps", "the dataset is empty, as after an interrupted create")
    spaces, action_space = metadata.observation_space.subspaces, metadata.action_space
    with open_hdf5(folder / EPISODES_FILE) as file:
        _require_count("total_episodes", metadata.total_episodes, len(file))
        actions = _read_field(file, "actions", action_space)
        steps = np.array([len(episode) for episode in actions])
        episodes = Episodes(
            observations=_per_row(file, "observations/observation", steps, spaces.observation),
            achieved_goals=_per_row(file, "observations/achieved_goal", steps, spaces.achieved_goal),
            actions=_with_fillers(actions),
            firsts=np.cumsum(steps + 1) - (steps + 1),
            action_low=np.array(action_space.low, dtype=np.float32),
            action_high=np.array(action_space.high, dtype=np.float32),
        )
    _require_count("total_steps", metadata.total_steps, steps.sum())
    return episodes


def read_labels(folder: Path, metadata: Metadata, episodes: Episodes) -> Labels:
    steps = episodes.lasts - episodes.firsts
    goal_space = metadata.observation_space.subspaces.desired_goal
    with open_hdf5(folder / EPISODES_FILE) as file:
        return Labels(
            _per_row(file, "observations/desired_goal", steps, goal_space),
            *(_per_step(file, field, steps) for field in ("rewards", "terminations", "truncations")),
        )


def read_pursued(folder: Path) -> NDArray[np.float32]:
    """For each row of the joined walks, the desired goal of the step from it."""
    metadata = read_metadata(folder, Metadata)
    episodes = read_episodes(folder, metadata)
    rows = episodes.joined_rows
    # An episode's first row may still show the goal before, so the row after a step speaks for it.
    return read_labels(folder, metadata, episodes).desired_goals[rows + episodes.stepped[rows]]


def _per_row(file: h5py.File, field: str, steps: NDArray[np.int64], space: Box) -> NDArray[np.float32]:
    parts = _read_field(file, field, space)
    _require_lengths(field, parts, steps, steps + 1)
    with np.errstate(over="ignore"):  # the audit reports the infinities
        return np.concatenate(parts, dtype=np.float32)


def _per_step(file: h5py.File, field: str, steps: NDArray[np.int64]) -> NDArray[np.float32]:
    parts = _read_field(file, field, None)
    _require_lengths(field, parts, steps, steps)
    return _with_fillers(parts)


def _with_fillers(parts: list[NDArray[np.floating]]) -> NDArray[np.float32]:
    """Give each episode's last row a copy of the step before, which no check can take for a new fault."""
    with np.errstate(over="ignore"):
        return np.concatenate([piece for part in parts for piece in (part, part[-1:])], dtype=np.float32)


def _read_field(file: h5py.File, field: str, space: Box | None) -> list[NDArray[np.floating]]:
    """One array per episode, of vectors in `space` or else of numbers."""
    width = space.shape if space else ()
    # HDF5 converts any stored type to the one asked for, but is quicker when it need not.
    dtype = np.dtype(np.float32 if space and space.dtype == "float32" else np.float64)
    memory_type, file_id, parts = h5t.py_create(dtype), file.id, []
    for episode in range(len(file)):
        try:
            stored = h5d.open(file_id, f"episode_{episode}/{field}".encode())
            shape = stored.shape
            if shape[1:] != width or not shape[0]:
                expected = ", ".join(["n > 0", *map(str, width)])
                raise UnreadableError(field, f"episode {episode} has shape {shape}, not ({expected})")
            part = np.empty(shape, dtype)
            stored.read(h5s.ALL, h5s.ALL, part, memory_type)
        except (*HDF5_ERRORS, IndexError) as error:
            raise UnreadableError(field, f"missing or damaged in episode {episode} ({error})") from None
        parts.append(part)
    return parts


def _require_count(field: str, stated: int, found: int) -> None:
    if stated != found:
        raise UnreadableError(field, f"the metadata says {stated:,}, but the file holds {found:,}")


def _require_lengths(
    field: str, parts: list[NDArray[np.floating]], steps: NDArray[np.int64], expected: NDArray[np.int64]
) -> None:
    for episode in np.flatnonzero(expected != [len(part) for part in parts]):
        raise UnreadableError(
            field,
            f"episode {episode} has {len(parts[episode])} rows, "
            f"but its {steps[episode]} actions call for {expected[episode]}",
        )

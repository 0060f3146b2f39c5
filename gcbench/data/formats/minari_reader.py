"""A Minari dataset's episodes, whichever storage holds them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcbench.data.episodes import ActionBounds, Episodes, Labels
from gcbench.data.findings import UnreadableError
from gcbench.data.formats.metadata import Box, Metadata
from gcbench.data.formats.minari_arrow import ARROW_FORMATS, read_arrow_fields
from gcbench.data.formats.minari_hdf5 import read_hdf5_fields

type Parts = list[NDArray[np.floating]]  # one array per episode

OBSERVATION, ACHIEVED, DESIRED = (
    f"observations/{key}" for key in ("observation", "achieved_goal", "desired_goal")
)
STEP_LABELS = ("rewards", "terminations", "truncations")


def read_episodes(folder: Path, metadata: Metadata, bounds: ActionBounds) -> Episodes:
    spaces = metadata.observation_space.subspaces
    fields = {
        "actions": metadata.action_space,
        OBSERVATION: spaces.observation,
        ACHIEVED: spaces.achieved_goal,
    }
    parts = _read_fields(folder, metadata, {**fields})
    steps = np.array([len(episode) for episode in parts["actions"]])
    episodes = Episodes(
        _per_row(OBSERVATION, parts[OBSERVATION], steps),
        _per_row(ACHIEVED, parts[ACHIEVED], steps),
        _per_step("actions", parts["actions"], steps),
        np.cumsum(steps + 1) - (steps + 1),
        *bounds.per_component(metadata.action_space.shape[0]),
    )
    _require_count("total_steps", metadata.total_steps, steps.sum())
    return episodes


def read_labels(folder: Path, metadata: Metadata, episodes: Episodes) -> Labels:
    steps = episodes.lasts - episodes.firsts
    goal_space = metadata.observation_space.subspaces.desired_goal
    parts = _read_fields(folder, metadata, {DESIRED: goal_space, **dict.fromkeys(STEP_LABELS)})
    return Labels(
        _per_row(DESIRED, parts[DESIRED], steps),
        *(_per_step(field, parts[field], steps) for field in STEP_LABELS),
    )


def _read_fields(folder: Path, metadata: Metadata, fields: dict[str, Box | None]) -> dict[str, Parts]:
    """Each field holds vectors in its space, or else numbers."""
    if metadata.data_format in ARROW_FORMATS:
        stored = read_arrow_fields(folder, metadata.data_format, fields)
    else:
        stored = read_hdf5_fields(folder, fields)
    for field, parts in stored.items():
        _require_count("total_episodes", metadata.total_episodes, len(parts))
        width = space.shape if (space := fields[field]) else ()
        for episode, part in enumerate(parts):
            if part.ndim and part.size and part.shape[1:] == width:
                continue
            # Writers differ on whether single numbers are stored as a column.
            if not (part.ndim and part.size and {part.shape[1:], width} == {(), (1,)}):
                expected = ", ".join(["n > 0", *map(str, width)])
                raise UnreadableError(field, f"episode {episode} has shape {part.shape}, not ({expected})")
            parts[episode] = part.reshape(-1, *width)
    return stored


def _per_row(field: str, parts: Parts, steps: NDArray[np.int64]) -> NDArray[np.float32]:
    _require_lengths(field, parts, steps, steps + 1)
    with np.errstate(over="ignore"):  # the audit reports the infinities
        return np.concatenate(parts, dtype=np.float32)


def _per_step(field: str, parts: Parts, steps: NDArray[np.int64]) -> NDArray[np.float32]:
    """Give each episode's last row a copy of the step before, which no check can take for a new fault."""
    _require_lengths(field, parts, steps, steps)
    with np.errstate(over="ignore"):
        return np.concatenate([piece for part in parts for piece in (part, part[-1:])], dtype=np.float32)


def _require_count(field: str, stated: int, found: int) -> None:
    if stated != found:
        raise UnreadableError(field, f"the metadata says {stated:,}, but the file holds {found:,}")


def _require_lengths(field: str, parts: Parts, steps: NDArray[np.int64], expected: NDArray[np.int64]) -> None:
    for episode in np.flatnonzero(expected != [len(part) for part in parts]):
        raise UnreadableError(
            field,
            f"episode {episode} has {len(parts[episode])} rows, "
            f"but its {steps[episode]} actions call for {expected[episode]}",
        )

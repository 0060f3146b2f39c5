"""Whether a generated dataset is still what its recipe made, and so may be known by that recipe."""

import hashlib
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from gcbench.data.conventions import Conventions
from gcbench.data.findings import UnreadableError
from gcbench.data.formats.metadata import EPISODES_FILE, Metadata, read_metadata
from gcbench.data.formats.minari_reader import read_episodes, read_labels
from gcbench.data.walks import Recording
from gcbench.results.ids import digest


def seal_of(folder: Path, metadata: Metadata) -> str:
    """A digest of the episodes' file, and of all that gcbench reads in the metadata."""
    with (folder / EPISODES_FILE).open("rb") as file:
        episodes = hashlib.file_digest(file, "sha256").hexdigest()
    spaces = metadata.observation_space.model_dump(), metadata.action_space.model_dump()
    specs = metadata.env_spec, metadata.eval_env_spec
    return digest(episodes, metadata.dataset_id, metadata.gcbench_recipe, spaces, specs, metadata.references)


def is_intact(dataset_id: str, folder: Path, conventions: Conventions) -> bool:
    try:
        metadata = read_metadata(folder, Metadata)
        if metadata.dataset_id != dataset_id or metadata.data_format != "hdf5":
            return False
        if metadata.gcbench_seal:
            return metadata.gcbench_seal == seal_of(folder, metadata)
        recording = conventions.remake(metadata)  # gcbench 0.3.0 wrote no seal
        return recording is not None and _holds(folder, metadata, conventions, recording)
    except UnreadableError:
        return False


def _holds(folder: Path, metadata: Metadata, conventions: Conventions, recording: Recording) -> bool:
    episodes = read_episodes(folder, metadata, conventions.bounds_of(metadata))
    labels, rows = read_labels(folder, metadata, episodes), np.flatnonzero(episodes.stepped)
    goal_size = recording.goals.shape[1]
    stored_and_made: list[tuple[NDArray[np.floating], NDArray[np.floating]]] = [
        (episodes.observations[rows], recording.observations),
        (episodes.observations[rows + 1], recording.next_observations),
        (episodes.achieved_goals, episodes.observations[:, :goal_size]),
        (episodes.actions[rows], recording.actions),
        (labels.desired_goals[rows + 1], recording.goals),
        (labels.rewards[rows], recording.rewards),
    ]
    has_unit_bounds = (episodes.action_low == -1).all() and (episodes.action_high == 1).all()
    return bool(has_unit_bounds) and all(
        stored.shape == made.shape and np.allclose(stored, made, rtol=1e-6, atol=1e-6)
        for stored, made in stored_and_made
    )

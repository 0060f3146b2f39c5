"""A recording as a Minari dataset, written through h5py's low-level calls for speed."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import h5py
import minari
import numpy as np
from h5py import h5a, h5d, h5g, h5p, h5s, h5t
from minari.serialization import serialize_space
from numpy.typing import NDArray

from gcbench.data.formats.metadata import EPISODES_FILE, METADATA_FILE, Metadata
from gcbench.data.seal import seal_of
from gcbench.data.walks import Description, Recording
from gcbench.results.atomic import atomic_file, write_text


def write_dataset(
    folder: Path, dataset_id: str, recipe_digest: str, recording: Recording, description: Description
) -> None:
    episodes = _episode_slices(recording)
    image = _hdf5_image(recording, episodes)
    with atomic_file(folder / EPISODES_FILE) as file:
        file.write(image)
    metadata = {
        "dataset_id": dataset_id,
        "gcbench_recipe": recipe_digest,
        "total_episodes": len(episodes),
        "total_steps": len(recording.actions),
        "dataset_size": round(len(image) / 1e6, 1),
        "data_format": "hdf5",
        "jpeg_encoding": False,
        "minari_version": minari.__version__,
        "author": ["gcbench"],
        "requirements": [description.requirement],
        "description": description.summary,
        **dict(
            zip(("ref_min_score", "ref_max_score"), map(float, description.references or ()), strict=False)
        ),
        **_environment_metadata(description, len(recording.actions)),
    }
    metadata["gcbench_seal"] = seal_of(folder, Metadata.model_validate_json(json.dumps(metadata)))
    write_text(folder / METADATA_FILE, json.dumps(metadata))
    # Minari itself must be able to read it to the end. The audit follows when it is first opened.
    last = minari.MinariDataset(folder / "data")[len(episodes) - 1]
    assert np.array_equal(last.actions, recording.actions[episodes[-1]])


def _environment_metadata(description: Description, steps: int) -> dict[str, Any]:
    # The collector cuts its own episodes, so its time limit is one that it never meets.
    collection = {"max_episode_steps": steps} | description.env_kwargs
    evaluation = description.eval_env_kwargs | {"max_episode_steps": description.horizon}
    metadata = {}
    for field, kwargs in {"env_spec": collection, "eval_env_spec": evaluation}.items():
        with description.make_environment(**kwargs) as environment:
            assert environment.spec is not None
            metadata[field] = environment.spec.to_json()
            metadata["observation_space"] = serialize_space(environment.observation_space)
            metadata["action_space"] = serialize_space(environment.action_space)
    return metadata


def _episode_slices(recording: Recording) -> list[slice]:
    ends = (
        recording.truncations
        if recording.terminations is None
        else recording.truncations | recording.terminations
    )
    stops = [*(np.flatnonzero(ends[:-1]) + 1).tolist(), len(ends)]
    return [slice(start, stop) for start, stop in zip([0, *stops], stops, strict=False)]


def _episode_fields(recording: Recording, steps: slice) -> dict[bytes, NDArray[Any]]:
    start = steps.start
    observations = np.concatenate([recording.observations[start, None], recording.next_observations[steps]])
    continues = start > 0 and np.array_equal(observations[0], recording.next_observations[start - 1])
    # As in the published files, a continuing episode's first row still shows the old goal.
    first_goal = recording.goals[start - 1 if continues else start, None]
    is_last = np.arange(start, steps.stop) == steps.stop - 1
    terminations = np.zeros_like(is_last) if recording.terminations is None else recording.terminations[steps]
    return {
        b"observations/observation": observations,
        b"observations/achieved_goal": observations[:, : recording.goals.shape[1]],
        b"observations/desired_goal": np.concatenate([first_goal, recording.goals[steps]]),
        b"actions": recording.actions[steps],
        b"rewards": recording.rewards[steps],
        b"terminations": terminations,
        b"truncations": is_last & ~terminations,
    }


def _hdf5_image(recording: Recording, episodes: list[slice]) -> bytes:
    """The file's bytes, built in memory: HDF5 does not survive a full disk."""
    types = {dtype: h5t.py_create(dtype) for dtype in map(np.dtype, ("f8", "f4", "i8", "?"))}
    scalar, extent = h5s.create(h5s.SCALAR), cache(h5s.create_simple)
    untimed = h5p.create(h5p.DATASET_CREATE)
    untimed.set_obj_track_times(False)
    with h5py.File("image", "w", driver="core", backing_store=False, libver=("v108", "v108")) as file:
        for index, steps in enumerate(episodes):
            group = h5g.create(file.id, b"episode_%d" % index)
            h5g.create(group, b"observations")
            for name, number in ((b"id", index), (b"total_steps", steps.stop - steps.start)):
                value = np.array(number, dtype=np.int64)
                h5a.create(group, name, types[value.dtype], scalar).write(value, types[value.dtype])
            for name, values in _episode_fields(recording, steps).items():
                kind = types[values.dtype]
                stored = h5d.create(group, name, kind, extent(values.shape), untimed)
                stored.write(h5s.ALL, h5s.ALL, np.ascontiguousarray(values), kind)
        file.flush()
        return bytes(file.id.get_file_image())

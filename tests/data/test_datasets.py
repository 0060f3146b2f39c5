import json
import os
import pickle
import shutil
import subprocess
import sys
import warnings

import minari
import numpy as np
import pytest
from data.samples import (
    PUBLISHED_ID,
    REFERENCES,
    RESET_EVERY,
    STEPS,
    box,
    d4rl_fields,
    edit_field,
    edit_metadata,
    findings_in,
    opened,
    recording,
    write_d4rl,
)
from minari.data_collector import EpisodeBuffer

from gcbench.errors import InputError
from gcbench.tasks.gym.building import make_environment, make_registered


def test_episodes_join_into_walks_that_stop_at_resets(published):
    dataset = pickle.loads(pickle.dumps(opened(PUBLISHED_ID)))
    assert (dataset.spec.source, dataset.references, dataset.steps) == ("published", REFERENCES, STEPS)
    assert json.loads(dataset.env_spec)["max_episode_steps"] == 300

    walks, walk = dataset.walks(), recording()
    assert walks.last.tolist() == [RESET_EVERY] * (RESET_EVERY + 1) + [STEPS + 1] * (RESET_EVERY + 1)
    rows = np.flatnonzero(walks.last > np.arange(STEPS + 2))
    assert np.array_equal(walks.states[rows], walk.observations.astype(np.float32))
    assert np.array_equal(walks.states[rows + 1], walk.next_observations.astype(np.float32))
    assert np.array_equal(walks.actions[rows], walk.actions)
    assert not walks.actions[walks.last].any()
    assert (walks.goal_size, walks.other_columns) == (2, (2, 3))


def test_actions_are_rescaled_from_their_bounds(published):
    expected = opened(PUBLISHED_ID).walks().actions
    edit_field(published, "actions", lambda actions: actions * (5, 1) + (5, -1))
    edit_metadata(published, action_space=box(2) | {"low": [0, -2], "high": [10, 0]})
    assert np.allclose(opened(PUBLISHED_ID).walks().actions, expected, atol=1e-6)


def test_a_d4rl_file_is_cut_at_jumps_and_not_at_timeouts(tmp_path):
    fields = d4rl_fields()
    dataset = opened(write_d4rl(tmp_path / "maze2d-ümaze.hdf5", fields))
    assert (dataset.spec.source, dataset.spec.name) == ("local", "maze2d-ümaze.hdf5")
    assert (dataset.references, dataset.env_spec, dataset.episodes) == (None, None, fields["timeouts"].sum())
    walks = dataset.walks()
    assert np.array_equal(walks.states, fields["observations"])
    assert np.unique(walks.last).tolist() == [RESET_EVERY - 1, STEPS - 1]


def test_fetch_reach_stored_by_minari_keeps_its_environment(store):
    environment, buffers = make_registered("FetchReach-v4"), []
    environment.action_space.seed(0)
    for seed in range(8):
        actions = [environment.action_space.sample() for _ in range(50)]
        seen = [environment.reset(seed=seed)[0]]
        steps = [environment.step(action) for action in actions]
        later, rewards, terminations, truncations, _ = map(list, zip(*steps, strict=True))
        observations = {key: np.array([row[key] for row in seen + later]) for key in seen[0]}
        buffers.append(
            EpisodeBuffer(None, seed, None, observations, actions, rewards, terminations, truncations)
        )
    with warnings.catch_warnings(action="ignore"):  # of each optional field that is left out
        minari.create_dataset_from_buffers("reach-v0", buffers, environment)

    assert {finding.level for finding in findings_in("reach-v0")} == {"note"}
    dataset = opened("reach-v0")
    walks = dataset.walks()
    assert (dataset.spec.source, dataset.references, dataset.episodes) == ("local", None, 8)
    assert (walks.goal_size, walks.other_columns) == (3, tuple(range(3, 10)))
    assert np.array_equal(walks.last, np.arange(8 * 51) // 51 * 51 + 50)
    start = make_environment(dataset.env_spec).reset(seed=0)[0]
    assert np.allclose(start["observation"], walks.states[0], atol=1e-6)


def test_a_cached_dataset_opens_without_the_heavy_libraries(published):
    opened(PUBLISHED_ID)
    script = (
        "import sys; from gcbench.data import datasets, hub; from gcbench.tasks import conventions;"
        f"name = {PUBLISHED_ID!r}; known = conventions.conventions_for(name);"
        "hub.download(name, known); datasets.open_dataset(name, known).walks();"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"minari", "gymnasium", "numba", "huggingface_hub", "torch"} & set(loaded)


def test_writing_to_walks_changes_no_file(published):
    dataset = opened(PUBLISHED_ID)
    dataset.walks().states[:] = 0
    assert dataset.walks().states.any()


@pytest.mark.parametrize("name", ["index.json", "states.npy", "last.npy"])
@pytest.mark.parametrize(
    "damage",
    [
        os.unlink,
        lambda path: os.truncate(path, 0),
        lambda path: os.truncate(path, 200),
        lambda path: shutil.rmtree(path.parents[3]),
    ],
)
def test_a_damaged_cache_is_built_again(published, tmp_path, name, damage):
    dataset = opened(PUBLISHED_ID)
    expected = dataset.walks().states.copy()
    damage(next((tmp_path / "cache").rglob(name)))
    assert np.array_equal(dataset.walks().states, expected)


def test_a_changed_source_is_noticed(published, tmp_path):
    before = opened(PUBLISHED_ID)
    (published / "data/main_data.hdf5").touch()
    assert opened(PUBLISHED_ID) == before

    edit_field(published, "actions", lambda actions: actions * 0.99, episode=2)
    assert opened(PUBLISHED_ID).spec.digest != before.spec.digest
    assert len(list((tmp_path / "cache").rglob("states.npy"))) == 1
    with pytest.raises(InputError, match="changed while it was in use"):
        before.walks()


def test_an_absent_dataset_is_named(tmp_path):
    with pytest.raises(InputError, match="absent-v0 is not in the Minari store"):
        opened("absent-v0")
    with pytest.raises(InputError, match=r"absent\.hdf5 is not a file"):
        opened(tmp_path / "absent.hdf5")

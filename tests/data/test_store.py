import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import minari
import numpy as np
import pytest
from data.samples import (
    DESCRIPTION,
    GOAL_MAP,
    PUBLISHED_ID,
    REFERENCES,
    RESET_EVERY,
    STEPS,
    edit_field,
    edit_metadata,
    findings_in,
    opened,
    recording,
    write_published,
)

from gcbench.data.generated import open_generated
from gcbench.data.store import is_stored
from gcbench.errors import InputError
from gcbench.results.records import DataSpec
from gcbench.tasks.conventions import conventions_for

ID = "gcbench/pointmaze/umaze-v1"

KILLED_CREATE = f"""
import os, signal
from gcbench.data.formats import minari_writer
from gcbench.data.generated import open_generated

def write_half(folder, *_):
    (folder / "data").mkdir(parents=True)
    (folder / "data/main_data.hdf5").write_bytes(b"half")
    os.kill(os.getpid(), signal.SIGKILL)

minari_writer.write_dataset = write_half
open_generated({ID!r}, "recipe", tuple, None)
"""


def generate(dataset_id, recipe, make):
    return open_generated(dataset_id, recipe, make, conventions_for(dataset_id))


def make():
    return recording(), DESCRIPTION


@pytest.mark.filterwarnings("error:Misconfigured")
def test_generated_data_is_a_real_minari_dataset(store, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))  # Minari's own environment leaves a file there
    generate(ID, "recipe", make)

    dataset, walk = minari.load_dataset(ID), recording()
    episodes = list(dataset.iterate_episodes())
    assert (dataset.total_steps, len(episodes)) == (STEPS, walk.truncations.sum())
    for field in ("actions", "rewards", "truncations"):
        assert np.array_equal(np.concatenate([getattr(e, field) for e in episodes]), getattr(walk, field))
    assert all(
        dataset.observation_space.contains({k: v[0] for k, v in e.observations.items()}) for e in episodes
    )
    assert minari.get_normalized_score(dataset, np.array(REFERENCES)).tolist() == [0, 1]
    spec = dataset.recover_environment(eval_env=True).spec
    assert (spec.max_episode_steps, spec.kwargs["maze_map"]) == (300, GOAL_MAP)
    assert list(minari.list_local_datasets()) == [ID]
    assert minari.namespace.list_local_namespaces() == ["gcbench", "gcbench/pointmaze"]
    assert findings_in(ID) == []
    assert opened(ID).spec == DataSpec(source="generated", name=ID, digest="recipe")


def test_a_continuing_episode_repeats_the_last_row_with_its_old_goal():
    generate(ID, "recipe", make)
    episodes = list(minari.load_dataset(ID).iterate_episodes())
    starts = np.cumsum([len(episode) for episode in episodes])
    for start, before, after in zip(starts, episodes, episodes[1:], strict=False):
        for key, rows in after.observations.items():
            assert np.array_equal(rows[0], before.observations[key][-1]) == (start != RESET_EVERY)


def test_rivals_for_one_id_generate_it_once():
    calls = []

    def counted():
        calls.append(1)
        return make()

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: generate(ID, "recipe", counted), range(3)))
    assert len(calls) == 1


def test_another_recipe_sets_the_old_data_aside(store):
    generate(ID, "old", make)
    assert opened(ID).spec.digest == "old"
    generate(ID, "new", make)
    assert opened(ID).spec.digest == "new"
    assert len(list((store / ".gcbench/replaced").rglob("main_data.hdf5"))) == 1


EDITS = {
    "actions": lambda folder: edit_field(folder, "actions", lambda actions: actions * 0.99, 2),
    "desired goals": lambda folder: edit_field(folder, "observations/desired_goal", lambda goals: -goals, 2),
    "references": lambda folder: edit_metadata(folder, ref_max_score=200),
    "environment": lambda folder: edit_metadata(folder, eval_env_spec=None),
    "seal": lambda folder: edit_metadata(folder, gcbench_seal=None),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edited_dataset_loses_its_recipes_digest_and_is_made_again(store, edit):
    original = generate(ID, "recipe", make)
    EDITS[edit](store / ID)
    edited = opened(ID).spec
    assert (edited.source, edited.digest == "recipe") == ("local", False)

    assert generate(ID, "recipe", make) == original
    assert len(list((store / ".gcbench/replaced").rglob("main_data.hdf5"))) == 1


def test_a_spoilt_dataset_is_made_again(store):
    original = generate(ID, "recipe", make)
    edit_field(store / ID, "actions", lambda actions: actions * np.nan, 2)
    assert generate(ID, "recipe", make) == original


def test_a_dataset_keeps_its_digest_in_another_store_and_not_under_another_id(store, tmp_path, monkeypatch):
    original, copy = generate(ID, "recipe", make).spec, "gcbench/pointmaze/copy-v0"
    shutil.copytree(store / ID, store / copy)
    assert opened(copy).spec.source == "local"
    edit_metadata(store / copy, dataset_id=copy)
    assert opened(copy).spec.digest != original.digest

    monkeypatch.setenv("MINARI_DATASETS_PATH", str(shutil.copytree(store, tmp_path / "elsewhere")))
    assert opened(ID).spec == original


def test_a_users_dataset_under_our_id_is_left_alone(store):
    write_published(store / ID, ID)
    with pytest.raises(InputError, match="did not generate"):
        generate(ID, "recipe", make)
    assert opened(ID).spec.source == "local"


def test_a_killed_create_counts_for_nothing(store):
    assert subprocess.run([sys.executable, "-c", KILLED_CREATE]).returncode == -signal.SIGKILL
    assert not is_stored(ID)
    assert minari.list_local_datasets() == {}

    generate(ID, "recipe", make)
    assert list(store.rglob("*.hdf5")) == [store / ID / "data/main_data.hdf5"]


def test_the_store_may_be_a_relative_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINARI_DATASETS_PATH", "here")
    generate(ID, "recipe", make)
    assert opened(ID).path == Path.cwd() / "here" / ID


@pytest.mark.parametrize(
    "interrupt",
    [
        lambda folder: edit_metadata(folder, total_steps=0, total_episodes=0),
        lambda folder: (folder / "data/main_data.hdf5").unlink(),
        lambda folder: (folder / "data/metadata.json").unlink(),
        lambda folder: os.truncate(folder / "data/main_data.hdf5", 0),
        lambda folder: os.truncate(folder / "data/main_data.hdf5", 100_000),
        lambda folder: os.truncate(folder / "data/metadata.json", 100),
    ],
)
def test_an_interrupted_dataset_is_not_stored(published, interrupt):
    assert is_stored(PUBLISHED_ID)
    interrupt(published)
    assert not is_stored(PUBLISHED_ID)


@pytest.mark.parametrize(
    "dataset_id", ["maze-0.5-v1", "../maze-v1", "/maze-v1", "no-version", "ab//c-v1", ""]
)
def test_a_bad_id_never_reaches_the_store(store, dataset_id):
    with pytest.raises(InputError, match="not a Minari id"):
        generate(dataset_id, "recipe", make)
    assert not store.exists()

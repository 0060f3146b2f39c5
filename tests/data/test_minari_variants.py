"""What Minari's collector and its older releases write."""

import json
import os
import shutil

import h5py
import numpy as np
import pytest
from data.samples import (
    GOAL_MAP,
    PUBLISHED_ID,
    collect_with_minari,
    edit_field,
    edit_metadata,
    findings_in,
    old_spec,
    opened,
    reported,
)
from gymnasium import wrappers

from gcbench.data.store import is_stored
from gcbench.errors import InputError
from gcbench.tasks.gym.building import make_environment, make_registered


def maze():
    return make_registered("PointMaze_UMaze-v3", maze_map=GOAL_MAP, max_episode_steps=40)


def same_walks(first, second):
    return all(
        np.array_equal(getattr(first, each), getattr(second, each)) for each in ("states", "actions", "last")
    )


@pytest.mark.parametrize("data_format", ["arrow", "parquet"])
def test_every_storage_gives_the_same_data(store, data_format, monkeypatch):
    expected = opened(collect_with_minari(maze(), "plain-v0"))
    dataset = opened(name := collect_with_minari(maze(), data_format=data_format))
    assert dataset.spec.digest == expected.spec.digest
    assert np.array_equal(dataset.walks().read_pursued(), expected.walks().read_pursued())
    assert {finding.level for finding in findings_in(name)} == {"note"}

    os.truncate(next((store / name / "data/1").glob("part*")), 100)
    with pytest.raises(InputError, match="episode 1: missing, cut off or damaged"):
        opened(name)
    assert is_stored(name)
    shutil.rmtree(store / name / "data/2")
    assert not is_stored(name)

    monkeypatch.setattr("gcbench.data.formats.minari_arrow.find_spec", lambda _: None)
    assert "pip install pyarrow" in reported(findings_in(name), "error")


@pytest.mark.parametrize(
    "wrap",
    [
        wrappers.ClipAction,
        lambda inner: wrappers.NormalizeReward(wrappers.RecordEpisodeStatistics(wrappers.ClipAction(inner))),
        lambda inner: wrappers.ClipReward(wrappers.TimeLimit(inner, 40), 0.25, 0.5),
    ],
)
def test_ordinary_wrappers_change_neither_the_data_nor_the_bounds(wrap):
    expected = opened(collect_with_minari(maze(), "plain-v0", spread=2))
    dataset = opened(name := collect_with_minari(wrap(maze()), spread=2))
    assert same_walks(dataset.walks(), expected.walks())
    assert np.abs(dataset.walks().actions).max() == 1
    assert make_environment(dataset.env_spec).action_space.high.tolist() == [1, 1]
    assert "rewards" not in reported(findings_in(name), "warning")


@pytest.mark.filterwarnings("ignore:.*precision lowered")
def test_clipping_hides_the_bounds_of_the_wrapper_inside():
    rescaled = wrappers.ClipAction(wrappers.RescaleAction(maze(), -4.0, 4.0))
    walks = opened(collect_with_minari(rescaled, spread=2)).walks()
    assert 0.45 < np.abs(walks.actions).max() <= 0.5


def test_an_automatic_reset_is_no_step():
    dataset = opened(collect_with_minari(wrappers.Autoreset(maze()), steps=122, resets=False))
    walks = dataset.walks()
    assert (dataset.steps, np.unique(walks.last).tolist()) == (120, [40, 81, 122])
    assert not walks.states[[0, 41, 82], 2:].any()
    assert len(walks.read_pursued()) == len(walks.states)


def test_gymnasium_0_29_reset_on_an_episodes_last_step(published):
    before = opened(PUBLISHED_ID)
    edit_metadata(published, env_spec=old_spec() | {"autoreset": True})
    assert opened(PUBLISHED_ID).steps == before.steps - before.episodes


@pytest.mark.parametrize(
    ("wrap", "message"),
    [
        (wrappers.FlattenObservation, "needs a dictionary of vectors"),
        (lambda inner: wrappers.FrameStackObservation(inner, 2), "needs a dictionary of vectors"),
        (
            lambda inner: wrappers.DelayObservation(inner, 2),
            "DelayObservation' is not on gcbench's allow-list",
        ),
    ],
)
def test_wrappers_that_change_observations_are_refused(wrap, message):
    with pytest.raises(InputError, match=message):
        opened(collect_with_minari(wrap(maze()), steps=10))


def test_rewards_and_flags_may_be_columns(published):
    for field in ("rewards", "terminations", "truncations"):
        edit_field(published, field, lambda values: values[:, None])
    assert {finding.level for finding in findings_in(PUBLISHED_ID)} == {"note"}


def test_minari_0_4_kept_its_metadata_in_the_hdf5_file(published):
    expected, path = opened(PUBLISHED_ID), published / "data/metadata.json"
    with h5py.File(published / "data/main_data.hdf5", "a") as file:
        file.attrs.update(json.loads(path.read_text()))
        del file.attrs["data_format"]
    path.unlink()
    assert is_stored(PUBLISHED_ID)
    assert opened(PUBLISHED_ID) == expected

    with h5py.File(published / "data/main_data.hdf5", "a") as file:
        del file.attrs["observation_space"]
        assert is_stored(PUBLISHED_ID)
    with pytest.raises(InputError, match=r"older than 0\.4"):
        opened(PUBLISHED_ID)

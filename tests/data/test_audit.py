import os
import re

import h5py
import numpy as np
import pytest
from data.samples import (
    PUBLISHED_ID,
    RESET_EVERY,
    WALLS,
    box,
    d4rl_fields,
    edit_field,
    edit_metadata,
    findings_in,
    old_spec,
    opened,
    reported,
    write_d4rl,
)

from gcbench.data.checks.motion import check_jumps, check_motion
from gcbench.data.episodes import Episodes
from gcbench.errors import InputError

OBSERVATION, ACHIEVED, DESIRED = (
    f"observations/{k}" for k in ("observation", "achieved_goal", "desired_goal")
)


def put(index, value):
    def change(values):
        values[index] = value
        return values

    return change


def field(name, change, episode=None):
    return lambda folder: edit_field(folder, name, change, episode)


def metadata(**changes):
    return lambda folder: edit_metadata(folder, **changes)


def states(change, episode):
    def damage(folder):
        for name in (OBSERVATION, ACHIEVED):
            edit_field(folder, name, change, episode)

    return damage


def duplicate(folder):
    with h5py.File(folder / "data/main_data.hdf5", "a") as file:
        del file["episode_5"]
        file.copy("episode_2", "episode_5")
        steps = sum(len(episode["actions"]) for episode in file.values())
    edit_metadata(folder, total_steps=steps)


def shuffle(values):
    return np.random.default_rng(len(values)).uniform(-1, 1, values.shape)


ERRORS = {
    "total_steps: the dataset is empty": metadata(total_steps=0, total_episodes=0),
    "total_steps: the metadata says 7,": metadata(total_steps=7),
    "total_episodes: the metadata says 7,": metadata(total_episodes=7),
    "main_data.hdf5: missing, cut off": lambda folder: os.truncate(folder / "data/main_data.hdf5", 9000),
    "metadata.json: Invalid JSON": lambda folder: os.truncate(folder / "data/metadata.json", 50),
    "data_format: gcbench reads .*, not zarr": metadata(data_format="zarr"),
    "observation_space: Field required": metadata(observation_space=None),
    "observation_space.* needs a dictionary": metadata(observation_space=box(4)),
    "action_space.* finite bounds": metadata(action_space=box(2)),
    "action_space: each action needs a low bound": metadata(action_space=box(2, 0)),
    "actions: missing or damaged in episode 3": field("actions", lambda _: None, 3),
    "actions: missing or damaged in episode 4": field("actions", lambda a: a.astype("S8"), 4),
    "observation: episode 3 has .* rows, but its": field(OBSERVATION, lambda rows: rows[:-1], 3),
    "observation: episode 3 has shape": field(OBSERVATION, lambda rows: rows[:, :3], 3),
    "observations: NaN.* at episode 3, step 2$": field(OBSERVATION, put((2, 3), np.nan), 3),
    "observations: NaN.* at episode 3, step 1$": field(OBSERVATION, put((1, 3), 1e300), 3),
    "actions: NaN.* at episode 0, step 0 .and .* more": field("actions", put(0, np.inf)),
    "actions: constant": field("actions", np.zeros_like),
    r"actions: shifted .* t\+1": field("actions", lambda actions: np.roll(actions, 1, axis=0)),
    "actions: shifted .* t-1": field("actions", lambda actions: np.roll(actions, -1, axis=0)),
    "observations: a jump of .* at episode 3, step 4": states(put(np.s_[5:, :2], (1, -1)), 3),
    "observations: never change.* episode 3": states(lambda rows: rows[[-1] * len(rows)], 3),
    "achieved_goal: differs .* column 1 at episode 3, step 2": field(ACHIEVED, put((2, 1), 0.123), 3),
    "achieved_goal: differs .* column 0 at episode 0": field(ACHIEVED, lambda goals: goals[:, ::-1]),
    "achieved_goal: .* in the maze's walls": metadata(
        env_spec=None, eval_env_spec=old_spec(maze_map=[row[::-1] for row in WALLS])
    ),
    "maze_map: must be": metadata(eval_env_spec=old_spec(maze_map=[[1, 1], [1]])),
    "ref_max_score: 300 and 218.7 must be": metadata(ref_min_score=300),
    "ref_max_score: 13.49 and nan must be": metadata(ref_max_score=float("nan")),
    "eval_env_spec: entry_point: 'os:getcwd'": metadata(
        eval_env_spec=old_spec() | {"entry_point": "os:getcwd"}
    ),
    "eval_env_spec: max_episode_steps: .* fractional": metadata(eval_env_spec=old_spec(300.5)),
    "eval_env_spec: cannot build .*gravity": metadata(eval_env_spec=old_spec(gravity=3)),
}
WARNINGS = {
    "eval_env_spec: max_episode_steps is a float": metadata(eval_env_spec=old_spec(300.0)),
    "eval_env_spec: max_episode_steps is missing": metadata(eval_env_spec=old_spec(None)),
    "actions: component 1 is 1.5, outside .* episode 3, step 2": field("actions", put((2, 1), 1.5), 3),
    "^env_spec: missing": metadata(eval_env_spec=None, env_spec=None),
    "^env_spec: entry_point": metadata(env_spec=old_spec() | {"entry_point": "os:getcwd"}),
    "ref_max_score: one is missing": metadata(ref_max_score=None),
    "dataset_id: is 'other-v0'": metadata(dataset_id="other-v0"),
    "episodes: .* episode 5, step 0 duplicates .* episode 2": duplicate,
    "actions: show no effect": field("actions", shuffle),
    "rewards: 0 disagrees .* at episode 3, step [0-9]+$": field("rewards", put(-1, 0), 3),
    "rewards: . disagrees .* more episodes": field("rewards", lambda rewards: np.roll(rewards, -1)),
    "rewards: NaN.* at episode 3, step 1": field("rewards", put(1, np.nan), 3),
    "rewards: episode 3 has .* rows": field("rewards", lambda rewards: rewards[1:], 3),
    "desired_goal: NaN.* at episode 3, step 1": field(DESIRED, put(1, np.nan), 3),
    "terminations: set before .* at episode 3, step 1": field("terminations", put(1, True), 3),
}


def test_the_quirks_of_published_data_pass(published, tmp_path):
    assert {finding.level for finding in findings_in(PUBLISHED_ID)} == {"note"}
    assert findings_in(write_d4rl(tmp_path / "maze2d.hdf5", d4rl_fields())) == []


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("message", ERRORS)
def test_an_error_is_named_and_stops_a_run(published, message):
    ERRORS[message](published)
    assert re.search(message, reported(findings_in(PUBLISHED_ID), "error"), re.MULTILINE)
    with pytest.raises(InputError, match=f"(?m){message}"):
        opened(PUBLISHED_ID)


@pytest.mark.parametrize("message", WARNINGS)
def test_a_warning_is_named_and_lets_a_run_go_on(published, message):
    WARNINGS[message](published)
    assert re.search(message, reported(findings_in(PUBLISHED_ID), "warning"), re.MULTILINE)
    assert opened(PUBLISHED_ID).steps > 0


@pytest.mark.parametrize(
    ("name", "change", "level", "message"),
    [
        ("observations", put(7, np.nan), "error", "observations: NaN, infinite or enormous at row 7"),
        ("observations", lambda rows: rows[:, :3], "error", "observations: has shape"),
        ("observations", np.random.default_rng(0).permutation, "error", "not in order"),
        ("actions", lambda actions: actions[1:], "error", "actions: has shape"),
        ("actions", lambda actions: np.roll(actions, 1, axis=0), "error", "actions: shifted"),
        ("timeouts", np.zeros_like, "warning", f"a jump with no timeout at row {RESET_EVERY - 1};"),
    ],
)
def test_faults_in_a_d4rl_file_are_named(tmp_path, name, change, level, message):
    fields = d4rl_fields()
    path = write_d4rl(tmp_path / "maze2d.hdf5", fields | {name: change(fields[name])})
    assert message in reported(findings_in(path), level)


def test_other_files_are_told_from_d4rls(published):
    assert "name it by its id" in reported(findings_in(published / "data/main_data.hdf5"), "error")
    assert "not a kind of file" in reported(findings_in(published / "data/metadata.json"), "error")


def one_dimensional(positions, actions):
    """Episodes from arrays of [episodes, rows]."""
    column, bound = positions.reshape(-1, 1).astype("f4"), np.ones(1, "f4")
    firsts = np.arange(0, positions.size, positions.shape[1])
    observations = np.hstack([column, np.ones_like(column)])
    return Episodes(observations, column, actions.reshape(-1, 1).astype("f4"), firsts, -bound, bound)


def test_a_noiseless_controller_is_not_taken_for_a_shift():
    rng = np.random.default_rng(0)
    positions = np.ones((40, 30))
    for t in range(29):
        positions[:, t + 1] = 0.9 * positions[:, t] + 0.01 * rng.normal(size=40)
    assert list(check_motion(one_dimensional(positions, -positions))) == []


def test_a_fall_is_not_taken_for_a_jump():
    positions = np.tile(0.001 * np.arange(50), (40, 1))
    positions[0, 20:] -= np.minimum(0.008 * np.arange(30) ** 2, 0.4)
    assert list(check_jumps(one_dimensional(positions, np.zeros_like(positions)), "error")) == []

import os

import numpy as np
import pytest
from data.samples import findings_in, reported

from gcbench.data.conventions import Conventions
from gcbench.data.datasets import open_dataset
from gcbench.data.episodes import ActionBounds
from gcbench.errors import InputError

EPISODES, ROWS = 10, 30


@pytest.fixture
def arrays():
    """A point with a switch and two blank columns. Its position comes last."""
    rng = np.random.default_rng(0)
    actions = rng.uniform(-1, 1, (EPISODES, ROWS, 2))
    positions = rng.uniform(-5, 5, (EPISODES, 1, 2)) + 0.1 * (actions.cumsum(axis=1) - actions)
    rest = np.zeros((EPISODES, ROWS, 3))
    rest[2, 10:, 0] = 50
    return {
        "observations": np.concatenate([rest, positions], axis=2).reshape(-1, 5).astype("f4"),
        "actions": actions.reshape(-1, 2).astype("f4"),
        "terminals": np.arange(EPISODES * ROWS) % ROWS == ROWS - 1,
    }


@pytest.fixture
def save(tmp_path):
    def save(arrays, name="walk.npz"):
        np.savez_compressed(tmp_path / name, **arrays)
        return tmp_path / name

    return save


def test_without_achieved_goals_a_goal_is_a_whole_observation(arrays, save):
    arrays["actions"][arrays["terminals"]] = np.nan
    path = save(arrays | {"infos": np.array([{"unread": 1}])})
    dataset = open_dataset(path)
    walks = dataset.walks()
    assert (dataset.episodes, dataset.steps, dataset.spec.source) == (
        EPISODES,
        EPISODES * (ROWS - 1),
        "local",
    )
    assert (walks.goal_size, walks.other_columns) == (5, ())
    assert np.array_equal(walks.states, arrays["observations"])
    assert np.array_equal(walks.actions, np.nan_to_num(arrays["actions"]))
    assert np.array_equal(np.unique(walks.last), np.flatnonzero(arrays["terminals"]))
    assert findings_in(path) == []


def test_achieved_goals_may_lie_anywhere_and_may_teleport(arrays, save):
    arrays["observations"][15:ROWS, 3:] += 20
    path = save(arrays | {"achieved_goals": arrays["observations"][:, 3:]})
    walks = open_dataset(path).walks()
    assert (walks.goal_size, walks.other_columns, walks.last[0]) == (2, (0, 1, 2), ROWS - 1)
    assert [finding.level for finding in findings_in(path)] == ["note"]


def test_a_goal_that_mostly_equals_a_column_is_not_taken_for_it(arrays, save):
    is_on = (arrays["observations"][:, 0] > 0).astype(int)
    walks = open_dataset(save(arrays | {"achieved_goals": is_on})).walks()
    assert (walks.goal_size, walks.other_columns) == (1, (0, 1, 2, 3, 4))


def test_the_other_forms_of_ogbenchs_loader_give_the_same_data(arrays, save):
    observations, actions, last = arrays.values()
    before_last = np.roll(last, -1)
    compact = arrays | {"terminals": (last | before_last).astype("f4"), "valids": 1.0 - last}
    steps = {
        "observations": observations[~last],
        "next_observations": np.roll(observations, -1, axis=0)[~last],
        "actions": actions[~last],
        "terminals": before_last[~last, None],
    }
    forms = arrays, compact, steps, steps | {"terminals": np.zeros(len(steps["actions"]))}
    assert len({open_dataset(save(form, f"{i}.npz")).spec.digest for i, form in enumerate(forms)}) == 1


def test_actions_are_in_the_callers_units(arrays, save):
    path = save(arrays | {"actions": arrays["actions"] * (5, 1) + (5, -1)})
    bounded = open_dataset(path, Conventions(ActionBounds((0, -2), (10, 0))))
    assert open_dataset(path).spec.digest != bounded.spec.digest
    expected = arrays["actions"] * ~arrays["terminals"][:, None]
    assert np.allclose(bounded.walks().actions, expected, atol=1e-6)
    with pytest.raises(InputError, match="have 2 components, but the environment's have 3"):
        open_dataset(path, Conventions(ActionBounds((0, 0, 0), (1, 1, 1))))


@pytest.mark.parametrize(
    ("key", "values", "message"),
    [
        ("terminals", None, "terminals: missing"),
        ("terminals", np.arange(300), "must be true or false, but is 2 at row 2"),
        ("terminals", np.ones(300), "true on every row"),
        ("actions", None, "actions: missing; the file holds observations, terminals"),
        ("actions", np.arange(300) % 4, "needs a vector of continuous actions"),
        ("actions", np.zeros((299, 2)), "the observations have 300 rows"),
        ("observations", np.zeros((300, 8, 8, 3), "u1"), "a row of numbers for each step"),
        ("observations", np.zeros((0, 5)), "empty"),
        ("observations", np.array([{"pickled": 1}] * 300), "must be an array of numbers"),
    ],
)
def test_what_cannot_be_read_is_named(arrays, save, key, values, message):
    kept = {name: each for name, each in (arrays | {key: values}).items() if each is not None}
    assert message in reported(findings_in(save(kept)), "error")


def test_a_cut_off_archive_is_named(arrays, save):
    os.truncate(path := save(arrays), 500)
    with pytest.raises(InputError, match="cut off"):
        open_dataset(path)

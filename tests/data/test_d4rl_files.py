import numpy as np
import pytest
from data.samples import RESET_EVERY, STEPS, d4rl_fields, findings_in, opened, reported, write_d4rl

ENDS = [RESET_EVERY - 1, STEPS - 1]


@pytest.fixture
def write(tmp_path):
    return lambda fields, name="maze": write_d4rl(tmp_path / f"{name}.hdf5", fields)


def walk_ends(path):
    return np.unique(opened(path).walks().last).tolist()


def with_near_reset(row):
    """From `row` on, the walk lies a little to one side."""
    fields = d4rl_fields()
    fields["observations"][row + 1 :, :2] += 0.04
    return fields


@pytest.mark.parametrize("flag", ["timeouts", "terminals", "dones", None])
def test_a_near_reset_ends_a_walk_that_goes_on_through_new_goals(write, flag):
    fields = with_near_reset(100)
    if flag:
        fields[flag] = fields.get(flag, np.zeros(STEPS, bool)) | (np.arange(STEPS) == 100)
    assert walk_ends(path := write(fields)) == [100, *ENDS]
    assert ("no timeout at row 100" in reported(findings_in(path), "warning")) == (flag is None)


def test_rows_lost_or_repeated_at_a_new_goal_end_no_walk(write):
    fields = d4rl_fields()
    repeated, lost = np.flatnonzero(fields["timeouts"])[:2] + 1
    fields["observations"][repeated] = fields["observations"][repeated - 1]
    fields = {name: np.delete(values, lost, axis=0) for name, values in fields.items()}
    assert walk_ends(write(fields)) == [end - 1 for end in ENDS]


@pytest.mark.parametrize("dtype", ["f4", "f2"])
def test_short_episodes_all_end_at_their_flags(write, dtype):
    starts = np.random.default_rng(0).permutation(np.arange(0, RESET_EVERY - 6, 5))
    fields = {
        name: values[(starts[:, None] + np.arange(4)).ravel()] for name, values in d4rl_fields().items()
    }
    fields |= {
        "timeouts": np.arange(4 * len(starts)) % 4 == 3,
        "observations": fields["observations"].astype(dtype),
    }
    assert walk_ends(write(fields)) == np.flatnonzero(fields["timeouts"]).tolist()


def test_next_observations_show_a_reset(write):
    fields = d4rl_fields()
    end = np.flatnonzero(fields["timeouts"])[0]
    fields["next_observations"] = np.roll(fields["observations"], -1, axis=0)
    fields["next_observations"][end] += 1
    assert walk_ends(write(fields)) == [end, *ENDS]


def test_columns_doubles_and_unclipped_actions_give_the_same_data(write):
    fields = d4rl_fields()
    other = {name: values.reshape(STEPS, -1).astype("f8") for name, values in fields.items()}
    other["actions"] *= np.where(np.abs(other["actions"]) == 1, 7, 1)
    other["infos/goal"] = np.zeros((STEPS, 2))
    assert opened(write(other, "other")).spec.digest == opened(write(fields)).spec.digest


def test_another_environments_file_is_told_where_to_go(write):
    path = write(d4rl_fields() | {"observations": np.zeros((STEPS, 29))})
    assert "as an .npz file" in reported(findings_in(path), "error")

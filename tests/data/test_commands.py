import numpy as np
import pytest
from data.samples import PUBLISHED_ID, d4rl_fields, edit_field, write_d4rl
from typer.testing import CliRunner

from gcbench.cli.data import app
from gcbench.data.hub import HubUnavailableError
from gcbench.data.store import is_stored
from gcbench.errors import InputError


def data(*arguments):
    return CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)


def test_check_passes_sound_data_by_id_or_file(published, tmp_path):
    for name in (PUBLISHED_ID, write_d4rl(tmp_path / "maze2d.hdf5", d4rl_fields())):
        result = data("check", name)
        assert result.exit_code == 0
        assert result.stdout.endswith(f"{name}: no problems found\n")


@pytest.mark.parametrize(
    ("field", "level", "verdict"), [("actions", "error", "refuse"), ("rewards", "warning", "can use")]
)
def test_check_names_a_problem_and_fails(published, field, level, verdict):
    edit_field(published, field, lambda values: values * np.nan, episode=4)
    result = data("check", PUBLISHED_ID)
    assert result.exit_code == 1
    assert f"{level}: {field}: NaN, infinite or enormous at episode 4" in result.stdout
    assert verdict in result.stdout


def test_check_takes_a_missing_file_for_a_file():
    with pytest.raises(InputError, match="is not a file"):
        data("check", "absent.hdf5")


def test_auto_does_not_hide_a_broken_download_and_carries_on_once_the_hub_is_well(hub, store):
    hub.fault = "corrupt"
    with pytest.raises(InputError, match="checksum"):
        data("fetch", PUBLISHED_ID)

    hub.fault = None
    output = data("fetch", PUBLISHED_ID).stdout
    assert f"{PUBLISHED_ID} (published): 1,500 steps" in output
    assert str(store / PUBLISHED_ID) in output
    assert data("fetch", PUBLISHED_ID, "--data", "download").stdout == output
    assert hub.transfers == 2


def test_only_auto_generates_when_the_hub_refuses(hub):
    large, twin = "D4RL/pointmaze/large-v2", "gcbench/pointmaze/large-v1"
    hub.fault = "forbidden"
    with pytest.raises(HubUnavailableError):
        data("fetch", large, "--data", "download")
    assert not is_stored(twin)

    auto = data("fetch", large)
    assert f"{twin} (generated): 1,000,000 steps" in auto.stdout
    assert "refused" in auto.stderr
    assert not is_stored(large)

    hub.fault = "silent"
    generate = data("fetch", large, "--data", "generate")
    assert (generate.stdout, generate.stderr) == (auto.stdout, "")
    with pytest.raises(InputError, match=f"gcbench data check {twin}"):
        data("check", large)


def test_check_takes_the_bounds_of_an_npz_files_actions(tmp_path):
    fields = d4rl_fields()
    np.savez(tmp_path / "walk.npz", **fields | {"actions": 3 * fields["actions"]})
    assert "outside [-1, 1]" in data("check", tmp_path / "walk.npz").stdout
    assert data("check", tmp_path / "walk.npz", "--action-bounds", -3, 3).exit_code == 0

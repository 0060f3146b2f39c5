import json

import pytest
from data.samples import old_spec

from gcbench.errors import InputError
from gcbench.tasks.gym.building import make_environment, make_registered
from gcbench.tasks.gym.specs import TRUST_VARIABLE

TRAP = "import pathlib\npathlib.Path(__file__).with_suffix('.ran').touch()\n"


def test_an_old_spec_builds_and_leaves_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    environment = make_environment(json.dumps(old_spec(3.0, render_mode="human")))
    environment.reset(seed=0)
    assert [environment.step(environment.action_space.sample())[3] for _ in range(3)] == [False, False, True]
    assert environment.render_mode is None
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "change",
    [
        {"entry_point": "trap:Env"},
        {"additional_wrappers": [{"name": "Trap", "entry_point": "trap:Wrapper", "kwargs": {}}]},
        {"kwargs": {"xml_file": "robot.xml"}},
        {"kwargs": {"visual_options": {"textures": ["robot.png"]}}},
        {"additional_wrappers": [{"name": "ClipAction", "entry_point": "trap:ClipAction", "kwargs": {}}]},
        {
            "additional_wrappers": [
                {"name": "Make", "entry_point": "gymnasium:make", "kwargs": {"id": "trap:A"}}
            ]
        },
        {"entry_point": "gcbench.tasks.gym.building:make_registered", "kwargs": {"env_id": "trap:Env-v0"}},
    ],
)
def test_metadata_cannot_name_code_or_files(tmp_path, monkeypatch, change):
    (tmp_path / "trap.py").write_text(TRAP)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(InputError, match="allow-list"):
        make_environment(json.dumps(old_spec() | change))
    assert not (tmp_path / "trap.ran").exists()


def test_an_allowed_wrapper_is_applied():
    entry_point = "gymnasium.wrappers.transform_action:RescaleAction"
    wrapper = {
        "name": "RescaleAction",
        "entry_point": entry_point,
        "kwargs": {"min_action": 0, "max_action": [4, 4]},
    }
    environment = make_environment(json.dumps(old_spec() | {"additional_wrappers": [wrapper]}))
    assert environment.action_space.high.tolist() == [4, 4]


def test_the_user_can_vouch_for_an_entry_point(monkeypatch):
    entry_point = "gymnasium.envs.classic_control.pendulum:PendulumEnv"
    monkeypatch.setenv(TRUST_VARIABLE, f"other:Env, {entry_point}")
    spec = {"id": "Mine-v0", "entry_point": entry_point, "kwargs": {"g": 3.7}}
    assert make_environment(json.dumps(spec)).unwrapped.g == 3.7


def test_settings_that_do_not_build_are_bad_input():
    with pytest.raises(InputError, match="cannot build PointMaze_UMaze-v3"):
        make_environment(json.dumps(old_spec(maze_map=7)))


@pytest.mark.filterwarnings("error")
def test_an_outdated_version_builds_in_silence(capfd):
    assert make_registered("AntMaze_UMaze-v4").spec.id == "AntMaze_UMaze-v4"
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("env_id", ["FetchReach-v4", "HandReach-v3"])
def test_a_robot_takes_its_distance_threshold(env_id):
    spec = json.loads(make_registered(env_id).spec.to_json())
    spec["kwargs"]["distance_threshold"] = 9.0
    environment = make_environment(json.dumps(spec))
    environment.reset(seed=0)
    assert environment.step(0 * environment.action_space.high)[4]["is_success"]

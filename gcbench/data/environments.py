"""Gymnasium environments, built so that a dataset's metadata cannot choose the code that runs."""

import io
import os
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

from gcbench.data.findings import UnreadableError
from gcbench.data.metadata import EnvironmentSpec, parse
from gcbench.errors import InputError

if TYPE_CHECKING:
    from gymnasium import Env
    from gymnasium.envs.registration import EnvSpec

POINT_MAZE = "gymnasium_robotics.envs.maze.point_maze:PointMazeEnv"
ANT_MAZES = [f"gymnasium_robotics.envs.maze.ant_maze_v{version}:AntMazeEnv" for version in (3, 4, 5)]
FETCH_REACH = "gymnasium_robotics.envs.fetch.reach:MujocoFetchReachEnv"
FETCH_OBJECTS = [
    "gymnasium_robotics.envs.fetch.push:MujocoFetchPushEnv",
    "gymnasium_robotics.envs.fetch.slide:MujocoFetchSlideEnv",
    "gymnasium_robotics.envs.fetch.pick_and_place:MujocoFetchPickAndPlaceEnv",
]
HANDS = [
    f"gymnasium_robotics.envs.shadow_dexterous_hand.{name}"
    for name in (
        "reach:MujocoHandReachEnv",
        "manipulate_block:MujocoHandBlockEnv",
        "manipulate_egg:MujocoHandEggEnv",
        "manipulate_pen:MujocoHandPenEnv",
        "manipulate_block_touch_sensors:MujocoHandBlockTouchSensorsEnv",
        "manipulate_egg_touch_sensors:MujocoHandEggTouchSensorsEnv",
        "manipulate_pen_touch_sensors:MujocoHandPenTouchSensorsEnv",
    )
]
MOUNTAIN_CAR = "gcbench.tasks.mountain_car.environment:GridMountainCar"
ALLOWED_ENVIRONMENTS = {MOUNTAIN_CAR, POINT_MAZE, *ANT_MAZES, FETCH_REACH, *FETCH_OBJECTS, *HANDS}
ALLOWED_WRAPPERS = {
    "gymnasium.wrappers.common:RecordEpisodeStatistics",
    "gymnasium.wrappers.transform_action:RescaleAction",
}
# None of these names a file or a function.
ALLOWED_KWARGS = {
    "continuing_task",
    "include_cfrc_ext_in_observation",
    "maze_map",
    "reset_target",
    "reward_type",
    "target_position",
    "target_rotation",
    "touch_get_obs",
}
# Dropped: scoring needs no display.
RENDERING_KWARGS = {"render_mode", "width", "height", "camera_id", "camera_name", "default_camera_config"}
TRUST_VARIABLE = "GCBENCH_TRUSTED_ENTRY_POINTS"


def safe_spec(env_spec_json: str) -> EnvironmentSpec:
    """Parse a spec, and refuse one that names code or files which the user has not vouched for."""
    spec = parse(EnvironmentSpec, env_spec_json, "JSON")
    spec.kwargs = {key: value for key, value in spec.kwargs.items() if key not in RENDERING_KWARGS}
    trusted = set(os.environ.get(TRUST_VARIABLE, "").replace(",", " ").split())
    wrappers = {wrapper.entry_point for wrapper in spec.additional_wrappers}
    unknown = ({spec.entry_point} - ALLOWED_ENVIRONMENTS) | (wrappers - ALLOWED_WRAPPERS)
    if untrusted := sorted(unknown - trusted):
        raise UnreadableError(
            "entry_point",
            f"{untrusted[0]!r} is not on gcbench's allow-list, and a dataset may not run other code. "
            f"If you trust it, add it to {TRUST_VARIABLE}",
        )
    if spec.entry_point not in trusted and (keys := sorted(spec.kwargs.keys() - ALLOWED_KWARGS)):
        raise UnreadableError(
            "kwargs",
            f"{keys[0]!r} is not on gcbench's allow-list. "
            f"If you trust the dataset, add {spec.entry_point} to {TRUST_VARIABLE}",
        )
    return spec


def make_environment(env_spec_json: str) -> Env[Any, Any]:
    """The environment that a dataset's metadata describes."""
    from gymnasium.envs.registration import EnvSpec, WrapperSpec

    spec = safe_spec(env_spec_json)
    wrappers = tuple(WrapperSpec(**wrapper.model_dump()) for wrapper in spec.additional_wrappers)
    try:
        return _make(
            EnvSpec(**spec.model_dump(exclude={"additional_wrappers"}), additional_wrappers=wrappers)
        )
    except Exception as error:  # constructors meet bad settings with errors of every kind
        raise InputError(f"cannot build {spec.id} from the dataset's metadata: {error!r}") from error


def make_registered(env_id: str, **kwargs: Any) -> Env[Any, Any]:
    """`gymnasium.make` for an id that gcbench itself chose."""
    from gymnasium.envs.registration import EnvSpec

    return _make(EnvSpec("GridMountainCar-v0", env_id) if env_id == MOUNTAIN_CAR else env_id, **kwargs)


def _make(spec: str | EnvSpec, **kwargs: Any) -> Env[Any, Any]:
    import gymnasium

    _load_robotics()
    environment = gymnasium.make(spec, **kwargs)
    if maze_file := getattr(environment.unwrapped, "tmp_xml_file_path", None):
        Path(maze_file).unlink()
    return environment


@cache
def _load_robotics() -> None:
    import mujoco

    with redirect_stderr(io.StringIO()):  # it prints a notice about environments that gcbench does not use
        from gymnasium_robotics.utils import mujoco_utils

    # It looks for a NumPy integer among MuJoCo's joint types, which no longer equal one. Plain integers do.
    joint_types = SimpleNamespace(**{name: int(kind) for name, kind in mujoco.mjtJoint.__members__.items()})
    mujoco_utils.mujoco = SimpleNamespace(**vars(mujoco) | {"mjtJoint": joint_types})

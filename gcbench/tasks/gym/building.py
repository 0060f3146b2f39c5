"""Building Gymnasium's environments, quietly and without leaving files behind."""

import io
import warnings
from contextlib import redirect_stderr
from functools import cache
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from gcbench.errors import InputError
from gcbench.tasks.gym.robotics import FETCH
from gcbench.tasks.gym.specs import safe_spec

if TYPE_CHECKING:
    from gymnasium import Env
    from gymnasium.envs.registration import EnvSpec


def make_environment(env_spec_json: str) -> Env[Any, Any]:
    """The environment that a dataset's metadata describes."""
    from gymnasium.envs.registration import EnvSpec, WrapperSpec

    spec = safe_spec(env_spec_json)
    # Fetch reads its threshold at every step, but its constructors take none.
    threshold = spec.kwargs.pop("distance_threshold", None) if spec.entry_point in FETCH else None
    try:
        wrappers = tuple(
            WrapperSpec(
                each.name, each.entry_point, _with_arrays(each.kwargs) if each.library_class else each.kwargs
            )
            for each in spec.additional_wrappers
        )
        fields = spec.model_dump(exclude={"additional_wrappers", "autoreset"})
        environment = make_registered(EnvSpec(**fields, additional_wrappers=wrappers))
        if threshold is not None:
            vars(environment.unwrapped)["distance_threshold"] = float(threshold)
    except Exception as error:  # constructors meet bad settings with errors of every kind
        raise InputError(f"cannot build {spec.id} from the dataset's metadata: {error!r}") from error
    return environment


def make_registered(env_id: str | EnvSpec, **kwargs: Any) -> Env[Any, Any]:
    """`gymnasium.make` for what gcbench or a suite chose, and never for what a dataset did."""
    import gymnasium

    load_robotics()
    with warnings.catch_warnings():
        # Data is scored in the version that made it, so the advice to upgrade is wrong.
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.filterwarnings("ignore", ".*precision lowered")  # JSON keeps no dtype
        environment = gymnasium.make(env_id, **kwargs)
    if maze_file := getattr(environment.unwrapped, "tmp_xml_file_path", None):
        Path(maze_file).unlink()
    return environment


@cache
def load_robotics() -> None:
    import mujoco

    with redirect_stderr(io.StringIO()):  # it prints a notice about environments that gcbench does not use
        from gymnasium_robotics.utils import mujoco_utils

    # It looks for a NumPy integer among MuJoCo's joint types, which no longer equal one. Plain integers do.
    joint_types = SimpleNamespace(**{name: int(kind) for name, kind in mujoco.mjtJoint.__members__.items()})
    mujoco_utils.mujoco = SimpleNamespace(**vars(mujoco) | {"mjtJoint": joint_types})


def _with_arrays(settings: dict[str, Any] | None) -> dict[str, Any] | None:
    """JSON has only lists, where Gymnasium's wrappers want arrays."""
    return settings and {
        key: np.array(each) if isinstance(each, list) else each for key, each in settings.items()
    }

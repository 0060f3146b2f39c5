"""A dataset's environment spec, read so that its metadata cannot choose the code that runs."""

import os
from typing import Any

from pydantic import BaseModel, Field, PositiveInt

from gcbench.data.findings import UnreadableError
from gcbench.data.formats.metadata import parse
from gcbench.tasks.conventions import all_conventions
from gcbench.tasks.gym.robotics import ROBOTICS

TRUST_VARIABLE = "GCBENCH_TRUSTED_ENTRY_POINTS"

# The settings that may hold text: none names a file or a function. Numbers never do.
TEXT_SETTINGS = {
    "maze_map",
    "reward_type",
    "target_position",
    "target_rotation",
    "touch_get_obs",
    "touch_visualisation",
}
# Dropped: scoring needs no display.
RENDERING_SETTINGS = {"render_mode", "width", "height", "camera_id", "camera_name", "default_camera_config"}

# Gymnasium's wrappers go by their classes' names, since their modules have moved between versions.
REBUILT_WRAPPERS = {"ClipReward", "RepeatAction", "RescaleAction", "StickyAction"}
REWARD_RESHAPERS = {"NormalizeReward", "TransformReward"}  # dropped too: a score is the environment's reward
DROPPED_WRAPPERS = REWARD_RESHAPERS | {
    *("AutoResetWrapper", "Autoreset", "OrderEnforcing", "PassiveEnvChecker", "TimeLimit"),
    *("AddWhiteNoise", "HumanRendering", "ObstructView", "RecordVideo", "RecordVideoV0", "RenderCollection"),
    *("DataCollector", "DataCollectorV0", "RecordEpisodeStatistics"),
    "ClipAction",  # it hides the bounds of the environment inside, which policies keep to anyway
}


class WrapperSpec(BaseModel):
    name: str
    entry_point: str
    kwargs: dict[str, Any] | None

    @property
    def library_class(self) -> str | None:
        """Its class's name, if it is Gymnasium's or Minari's."""
        module, _, name = self.entry_point.partition(":")
        return name if module.partition(".")[0] in ("gymnasium", "minari") else None


class EnvironmentSpec(BaseModel):
    """The parts of a Gymnasium spec that decide what an episode is."""

    id: str
    entry_point: str
    max_episode_steps: PositiveInt | None = None  # 300.0 is read as 300
    kwargs: dict[str, Any] = Field(default_factory=dict)
    additional_wrappers: list[WrapperSpec] = Field(default_factory=list)
    autoreset: bool = False  # how Gymnasium 0.29 noted its AutoResetWrapper

    @property
    def is_dense(self) -> bool:
        return self.kwargs.get("reward_type") == "dense"

    def is_wrapped_in(self, *classes: str) -> bool:
        return any(wrapper.library_class in classes for wrapper in self.additional_wrappers)

    def with_settings(self, **settings: Any) -> EnvironmentSpec:
        return self.model_copy(update={"kwargs": self.kwargs | settings})


def parse_spec(env_spec_json: str) -> EnvironmentSpec:
    """The spec as it was stored. Never build it: `safe_spec` gives one that is safe to."""
    return parse(EnvironmentSpec, env_spec_json, "JSON")


def safe_spec(env_spec_json: str) -> EnvironmentSpec:
    """What to build. It refuses code or files that the user has not vouched for."""
    spec = _for_scoring(parse_spec(env_spec_json))
    trusted = set(os.environ.get(TRUST_VARIABLE, "").replace(",", " ").split())
    if untrusted := sorted(_foreign_code(spec) - trusted):
        raise UnreadableError(
            "entry_point",
            f"{untrusted[0]!r} is not on gcbench's allow-list, and a dataset may not run other code. "
            f"If you trust it, add it to {TRUST_VARIABLE}; or give the task an `env`",
        )
    texts = [key for key, value in spec.kwargs.items() if key not in TEXT_SETTINGS and _holds_text(value)]
    if texts and spec.entry_point not in trusted:
        raise UnreadableError(
            "kwargs",
            f"{texts[0]!r} is not on gcbench's allow-list. "
            f"If you trust the dataset, add {spec.entry_point} to {TRUST_VARIABLE}",
        )
    return spec


def names_users_code(env_spec_json: str) -> bool:
    return bool(_foreign_code(_for_scoring(parse_spec(env_spec_json))))


def _for_scoring(spec: EnvironmentSpec) -> EnvironmentSpec:
    wrappers = []
    for wrapper in spec.additional_wrappers:
        if (name := wrapper.library_class) in REBUILT_WRAPPERS:
            wrappers.append(wrapper.model_copy(update={"entry_point": f"gymnasium.wrappers:{name}"}))
        elif name not in DROPPED_WRAPPERS:
            wrappers.append(wrapper)
    return EnvironmentSpec(
        id=spec.id,
        entry_point=_own_environments().get(spec.entry_point, spec.entry_point),
        max_episode_steps=spec.max_episode_steps,
        kwargs={key: value for key, value in spec.kwargs.items() if key not in RENDERING_SETTINGS},
        additional_wrappers=wrappers,
    )


def _foreign_code(spec: EnvironmentSpec) -> set[str]:
    wrappers = {
        each.entry_point for each in spec.additional_wrappers if each.library_class not in REBUILT_WRAPPERS
    }
    return wrappers | ({spec.entry_point} - ROBOTICS - set(_own_environments().values()))


def _own_environments() -> dict[str, str]:
    return {stored: today for family in all_conventions() for stored, today in family.entry_points.items()}


def _holds_text(value: object) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str)

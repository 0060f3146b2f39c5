"""The audit's checks that take knowledge of Gymnasium-Robotics."""

import json
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gcbench.data.episodes import SAME_WITHIN, Episodes, Labels
from gcbench.data.findings import Finding, Level, UnreadableError
from gcbench.data.formats.metadata import Metadata
from gcbench.errors import InputError
from gcbench.tasks.gym import robotics
from gcbench.tasks.gym.building import make_environment
from gcbench.tasks.gym.mazes import goal_moves
from gcbench.tasks.gym.specs import REWARD_RESHAPERS, EnvironmentSpec, names_users_code, safe_spec

ROUNDING = 1e-4
POINT_MAZE_SETTINGS = {"continuing_task", "maze_map", "reset_target", "reward_type"}


def check_specs(metadata: Metadata) -> Iterator[Finding]:
    if metadata.eval_env_spec:
        yield from _check_spec("eval_env_spec", metadata.eval_env_spec, scores=True)
    elif metadata.env_spec:
        yield Finding("note", "eval_env_spec", "missing, so scores come from the collection environment")
    else:
        yield Finding(
            "warning", "env_spec", "missing, so its task must name an `env` or a `maze` to be scored in"
        )
    if metadata.env_spec:
        yield from _check_spec("env_spec", metadata.env_spec, scores=not metadata.eval_env_spec)


def _check_spec(field: str, env_spec_json: str, scores: bool) -> Iterator[Finding]:
    """`scores` says whether runs are evaluated in this environment."""
    try:
        spec = safe_spec(env_spec_json)
        if scores:
            _require_usable(spec, env_spec_json)
    except InputError as error:
        yield Finding("error" if scores else "warning", field, str(error))
        return
    if isinstance(json.loads(env_spec_json).get("max_episode_steps"), float):
        level: Level = "warning" if scores else "note"
        yield Finding(level, field, "max_episode_steps is a float, which breaks Minari's recover_environment")
    if scores and spec.max_episode_steps is None:
        yield Finding("warning", field, "max_episode_steps is missing, so its task must give a `horizon`")


def _require_usable(spec: EnvironmentSpec, env_spec_json: str) -> None:
    if goal_moves(spec) and spec.entry_point == robotics.ALWAYS_MOVES_GOAL:
        raise UnreadableError(
            spec.id, "it always moves the goal once it is reached; give the task a later `env`"
        )
    # Only a constructor knows which settings it takes. The usual ones are spared the second that this costs.
    usual = POINT_MAZE_SETTINGS if spec.entry_point == robotics.POINT_MAZE else {"reward_type"}
    if (spec.kwargs.keys() - usual or spec.additional_wrappers) and not names_users_code(env_spec_json):
        make_environment(env_spec_json).close()


def check_goal_columns(episodes: Episodes, spec: EnvironmentSpec) -> Iterator[Finding]:
    goals, columns = episodes.achieved_goals, robotics.GOAL_COLUMNS.get(spec.entry_point, ())
    if columns and (len(columns) != goals.shape[1] or max(columns) >= episodes.observations.shape[1]):
        raise UnreadableError("observation_space", f"its shapes are not those of {spec.id}")
    for goal, column in enumerate(columns):
        differs = np.abs(goals[:, goal] - episodes.observations[:, column]) > SAME_WITHIN
        if len(rows := np.flatnonzero(differs)):
            cause = f"differs from the observation's column {column} at {episodes.locate(rows)}"
            yield Finding("error", "achieved_goal", cause)
            return


def check_rewards(episodes: Episodes, labels: Labels, spec: EnvironmentSpec) -> Iterator[Finding]:
    """`spec` is the environment that the data was collected in."""
    is_reshaped = spec.is_wrapped_in("ClipReward", "RepeatAction", *REWARD_RESHAPERS)
    if is_reshaped or spec.entry_point not in robotics.MAZES | robotics.FETCH:
        return
    rewards, wrong = labels.rewards[:-1], episodes.stepped[:-1].copy()
    # Where the goal changes, collectors differ on which of a step's two rows shows the one that paid.
    for goals in (labels.desired_goals[:-1], labels.desired_goals[1:]):
        with np.errstate(invalid="ignore", over="ignore"):
            distances = np.linalg.norm(episodes.achieved_goals[1:] - goals, axis=1)
            least, most = _reward(distances + ROUNDING, spec), _reward(distances - ROUNDING, spec)
        wrong &= (rewards < least - ROUNDING) | (rewards > most + ROUNDING)
    if len(rows := np.flatnonzero(wrong)):
        cause = f"{rewards[rows[0]]:g} disagrees with the distance to the goal at {episodes.locate(rows)}"
        yield Finding("warning", "rewards", cause)


def _reward(distances: NDArray[np.float32], spec: EnvironmentSpec) -> NDArray[np.floating]:
    if spec.entry_point in robotics.MAZES:
        return np.exp(-distances) if spec.is_dense else np.where(distances <= robotics.MAZE_RADIUS, 1.0, 0.0)
    stated = spec.kwargs.get("distance_threshold")
    radius = stated if isinstance(stated, int | float) else robotics.FETCH_RADIUS
    return -distances if spec.is_dense else np.where(distances <= radius, 0.0, -1.0)

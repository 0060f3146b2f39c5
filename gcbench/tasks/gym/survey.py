"""What a few episodes of random actions show of an environment that gcbench has never met."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict

from gcbench.errors import InputError
from gcbench.plugins.code import describe_error
from gcbench.tasks.gym.episodes import SUCCESS_KEYS, GymEpisodes, episode_seeds
from gcbench.tasks.gym.makers import Maker, UsersClass, pooled
from gcbench.tasks.observations import KEYS
from gcbench.tasks.rollouts import EPISODE_SEEDS, Floats

STEPS, RESETS = 1_000, 50
SAME_WITHIN = 1e-6
LEAST_SCALE = 0.1  # of the typical column's: random actions may never move what a policy will


@dataclass(frozen=True)
class Survey:
    horizon: int
    action_bounds: tuple[tuple[float, ...], tuple[float, ...]]
    goal_size: int
    state_columns: tuple[int, ...]  # for each of an observation's columns, the state's that holds it
    state_mean: tuple[float, ...]
    state_std: tuple[float, ...]
    stride: float
    radius: float

    @property
    def other_columns(self) -> tuple[int, ...]:
        return tuple(column for column, place in enumerate(self.state_columns) if place >= self.goal_size)


@cache
def survey(maker: Maker, horizon: int | None) -> Survey:
    """It also refuses what could not be scored, before anything trains."""
    try:
        return _survey(maker, horizon)
    except InputError:
        raise
    except Exception as error:
        cause = maker.code.blame(error) if isinstance(maker, UsersClass) else describe_error(error)
        raise InputError(f"{maker.name} failed under random actions: {cause}") from error


def _survey(maker: Maker, horizon: int | None) -> Survey:
    environment: Any = pooled(maker, horizon, 0)
    _require_spaces(maker.name, environment)
    if not (horizon := horizon or (environment.spec and environment.spec.max_episode_steps)):
        raise InputError(f"{maker.name} has no time limit; give its task a `horizon`")
    goal_size, space = environment.observation_space["achieved_goal"].shape[0], environment.action_space
    paths, goals, gaps_at_goal = _wander(maker.name, environment, horizon)

    achieved, observed = np.hsplit(np.concatenate(paths), [goal_size])
    repeats = np.abs(observed[:, :, None] - achieved[:, None]).max(axis=0) <= SAME_WITHIN  # [column, goal]
    goal_in = {int(columns.argmax()): goal for goal, columns in enumerate(repeats.T) if columns.any()}
    if repeats.shape == (goal_size, goal_size) and repeats.diagonal().all():  # even where columns are alike
        goal_in = {column: column for column in range(goal_size)}
    others = [column for column in range(observed.shape[1]) if column not in goal_in]
    places = goal_in | {column: goal_size + i for i, column in enumerate(others)}

    visited = np.concatenate([achieved, goals])
    std = np.concatenate([visited.std(axis=0), observed[:, others].std(axis=0)])
    std = std.clip(min=LEAST_SCALE * np.median(std[std > SAME_WITHIN]) if (std > SAME_WITHIN).any() else 1)
    moves = np.concatenate([np.linalg.norm(np.diff(path[:, :goal_size], axis=0), axis=1) for path in paths])
    extent = float(np.linalg.norm(std[:goal_size]))
    stride = float(moves[moves > extent / 1_000].mean()) if (moves > extent / 1_000).any() else extent / 10
    return Survey(
        horizon=horizon,
        action_bounds=(tuple(space.low.tolist()), tuple(space.high.tolist())),
        goal_size=goal_size,
        state_columns=tuple(places[column] for column in range(observed.shape[1])),
        state_mean=(*visited.mean(axis=0).tolist(), *observed[:, others].mean(axis=0).tolist()),
        state_std=tuple(std.tolist()),
        stride=stride,
        radius=float(
            getattr(environment.unwrapped, "distance_threshold", 0) or max([2 * stride, *gaps_at_goal])
        ),
    )


def _wander(name: str, environment: Any, horizon: int) -> tuple[list[Floats], Floats, list[float]]:
    """Paths of [achieved goal, observation], their goals, and how far from them success was reported."""
    rng, paths, goals, gaps, reports_success = np.random.default_rng(0), list[Floats](), [], [], False
    every_column = tuple(range(environment.observation_space["observation"].shape[0]))
    for seed in episode_seeds(EPISODE_SEEDS["references"], range(RESETS)):
        episode = GymEpisodes([environment], [seed], every_column)
        path, goal = map(list, episode.reset(), strict=True)
        # Episodes are played to their end, where some report success. Past the budget, only starts count.
        for _ in range(horizon if sum(map(len, paths)) < STEPS else 0):
            step = episode.step(rng.uniform(-1, 1, (1, *environment.action_space.shape)))
            path += list(step.states)
            if step.at_goal[0]:
                gaps.append(float(np.linalg.norm(step.states[0, : len(goal[0])] - step.goals[0])))
            if episode.batch.envs[0].is_over:
                break
        reports_success |= episode.batch.envs[0].reports_success
        paths.append(np.array(path))
        goals += goal
    if not reports_success:
        keys = " or ".join(map(repr, SUCCESS_KEYS))
        raise InputError(
            f"{name} reported no success in {horizon} steps: its `info` needs {keys}, true or false"
        )
    if not all(np.isfinite(path).all() for path in paths):
        raise InputError(f"{name} gave an observation that is not a number")
    return paths, np.array(goals), gaps


def _require_spaces(name: str, environment: Any) -> None:
    observations, actions = environment.observation_space, environment.action_space
    spaces = [observations.spaces.get(key) for key in KEYS] if isinstance(observations, Dict) else [None]
    if not all(isinstance(space, Box) and len(space.shape) == 1 for space in spaces):
        raise InputError(
            f"{name} is no goal environment: gcbench needs a dictionary of vectors, {', '.join(KEYS)}"
        )
    if observations["achieved_goal"].shape != observations["desired_goal"].shape:
        raise InputError(f"{name}'s achieved_goal and desired_goal differ in shape")
    if not (isinstance(actions, Box) and len(actions.shape) == 1 and actions.is_bounded()):
        raise InputError(f"{name} has actions of {actions}; gcbench needs a vector with finite bounds")

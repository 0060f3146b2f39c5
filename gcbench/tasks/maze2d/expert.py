"""The waypoint controller of Minari and of D4RL, and the data that it collects."""

import math
from typing import Any, Literal

import numpy as np
from numba import njit
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, NonNegativeFloat, NonNegativeInt

from gcbench.data.walks import Recording
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.physics import State, clip, step
from gcbench.tasks.maze2d.protocols import D4RL_OFFSET
from gcbench.tasks.rollouts import Floats

GOAL_RADIUS = 0.45
SQUARE_NOISE = 0.25
GAIN = 10  # of the controller, on the offset to its waypoint
WAYPOINT_RADIUS = 0.1
RECIPE_VERSION = 1  # names the generated data: raise it whenever `collect` would give other data


class Recipe(BaseModel):
    """How data is generated. The defaults are those of the published datasets."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    steps: int = Field(default=1_000_000, ge=1_000, le=20_000_000)
    noise: NonNegativeFloat = 0.5  # the standard deviation added to actions
    reset_every: int = Field(default=200_000, ge=20)  # short walks leave long routes to be stitched together
    seed: NonNegativeInt = 0
    routes: Literal["depth-first", "shortest"] = "depth-first"  # Minari's way of collecting, or D4RL's

    @property
    def values(self) -> dict[str, Any]:
        """The settings in the data's digest. The default `routes` is left out, so that stored ids hold."""
        return self.model_dump(exclude={"routes"} if self.routes == "depth-first" else None)

    def __str__(self) -> str:
        return " ".join(f"{key}={value}" for key, value in self.values.items())


class Expert:
    """Steers one batch of episodes, without action noise, along routes planned from their first states."""

    def __init__(self, maze: Maze) -> None:
        self.walls = maze.walls
        self.routes: list[Floats] = []

    def __call__(self, states: Floats, goals: Floats) -> Floats:
        if not self.routes:
            # Seeded by the episode itself, so that neither order nor batching matters.
            self.routes = [
                _plan(self.walls, state[:2].copy(), goal, False, np.random.default_rng(state.view(np.uint64)))
                for state, goal in zip(states, goals, strict=True)
            ]
        actions = np.empty((len(states), 2))
        for i, state in enumerate(states.tolist()):
            passed, actions[i, 0], actions[i, 1] = _steer(self.routes[i], tuple(state))
            self.routes[i] = self.routes[i][passed:]
        return actions


def collect(maze: Maze, recipe: Recipe, dense: bool = False) -> Recording:
    """Walk from goal to goal, ending an episode at each."""
    rng = np.random.default_rng(recipe.seed)
    centres, as_d4rl = maze.centre(maze.free_squares), recipe.routes == "shortest"
    states, following, goals, actions, truncations = _walk(
        maze.walls, centres, recipe.steps, recipe.noise, recipe.reset_every, as_d4rl, rng
    )
    distances = np.linalg.norm(following[:, :2] - goals, axis=1)
    rewards = np.exp(-distances) if dense else (distances <= GOAL_RADIUS).astype(np.float64)
    return Recording(states, following, goals, actions, rewards, truncations)


@njit(cache=True)
def _walk(
    walls: NDArray[np.bool_],
    centres: Floats,
    steps: int,
    noise: float,
    reset_every: int,
    as_d4rl: bool,
    rng: np.random.Generator,
) -> tuple[Floats, Floats, Floats, NDArray[np.float32], NDArray[np.bool_]]:
    states, following, goals = np.empty((steps, 4)), np.empty((steps, 4)), np.empty((steps, 2))
    actions, truncations = np.empty((steps, 2), np.float32), np.zeros(steps, np.bool_)
    state, goal, route = (0.0, 0.0, 0.0, 0.0), np.zeros(2), np.zeros((1, 2))
    arrival = WAYPOINT_RADIUS if as_d4rl else GOAL_RADIUS
    for t in range(steps):
        if t % reset_every == 0:
            start = _draw_position(centres, as_d4rl, rng)
            state = (start[0], start[1], 0.0, 0.0)
        if t == 0 or truncations[t - 1]:
            goal = _draw_position(centres, as_d4rl, rng)
            while _distance(state, goal) <= GOAL_RADIUS:
                goal = _draw_position(centres, as_d4rl, rng)
            route = _plan(walls, np.array(state[:2]), goal, as_d4rl, rng)
        passed, ax, ay = _steer(route, state)
        route = route[passed:]
        if as_d4rl:  # which clips before the noise too, so that fewer actions end at a bound
            ax, ay = clip(ax, 1.0), clip(ay, 1.0)
        actions[t] = clip(ax + noise * rng.normal(), 1.0), clip(ay + noise * rng.normal(), 1.0)
        states[t], goals[t] = state, goal
        state = step(walls, state, actions[t, 0], actions[t, 1])
        following[t] = state
        truncations[t] = _distance(state, goal) <= arrival or (t + 1) % reset_every == 0
    truncations[-1] = True
    return states, following, goals, actions, truncations


@njit(cache=True)
def _plan(
    walls: NDArray[np.bool_], position: Floats, goal: Floats, as_d4rl: bool, rng: np.random.Generator
) -> Floats:
    """Waypoints along a shortest route for D4RL, and along a depth-first one for Minari."""
    height, width = walls.shape
    start = int(height / 2 - position[1]) * width + int(position[0] + width / 2)
    end = int(height / 2 - goal[1]) * width + int(goal[0] + width / 2)
    parents, stack = np.full(walls.size, -1), [start]
    parents[start] = start
    while parents[end] < 0:
        square = stack.pop(0 if as_d4rl else -1)
        for neighbour in (square + 1, square - 1, square - width, square + width):
            if parents[neighbour] < 0 and not walls[neighbour // width, neighbour % width]:
                parents[neighbour] = square
                stack.append(neighbour)
    squares = [end]
    while parents[squares[-1]] != start:
        squares.append(parents[squares[-1]])
    route = np.empty((len(squares), 2))
    for i, square in enumerate(squares[::-1]):
        route[i] = square % width + 0.5 - width / 2, height / 2 - square // width - 0.5
        if as_d4rl:  # anywhere from the square's centre to D4RL's own point in it
            route[i] += np.array(D4RL_OFFSET) * rng.random(2)
        elif i > 0:
            route[i] -= rng.uniform(0.0, 0.2, 2)
    route[-1] = goal
    return route


@njit(cache=True)
def _steer(route: Floats, state: State) -> tuple[int, float, float]:
    """Whether the route's first waypoint is now passed, and the action towards the one ahead."""
    passed = int(len(route) > 1 and _distance(state, route[0]) <= WAYPOINT_RADIUS)
    x, y, vx, vy = state
    return passed, GAIN * (route[passed, 0] - x) - vx, GAIN * (route[passed, 1] - y) - vy


@njit(cache=True)
def _draw_position(centres: Floats, as_d4rl: bool, rng: np.random.Generator) -> Floats:
    centre = centres[rng.integers(0, len(centres))]
    position: Floats = centre + (
        np.array(D4RL_OFFSET) if as_d4rl else rng.uniform(-SQUARE_NOISE, SQUARE_NOISE, 2)
    )
    return position


@njit(cache=True)
def _distance(state: State, point: Floats) -> float:
    return math.sqrt((state[0] - point[0]) ** 2 + (state[1] - point[1]) ** 2)

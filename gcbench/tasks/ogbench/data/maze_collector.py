"""OGBench's recipes for the mazes, with all the episodes side by side."""

import numpy as np

from gcbench.tasks.ogbench.crowd import Crowd
from gcbench.tasks.ogbench.data.files import Collected
from gcbench.tasks.ogbench.maze import Maze, Squares, maze_of
from gcbench.tasks.ogbench.names import Recipe
from gcbench.tasks.ogbench.walker import walk
from gcbench.tasks.rollouts import Floats

NOISE = {"point": 0.5, "ant": 0.2}  # the deviation of the noise on each action
EXPLORING_NOISE, EXPLORING_STEPS = 1.0, 10  # for which a random heading is kept
STITCH_SQUARES = 4  # from a start to its goal
SCATTER = 1  # of starts and goals around their squares' centres


def collect(recipe: Recipe) -> Collected:
    arena, count, rows = recipe.arena, recipe.episodes, recipe.length + 1
    maze, rng, everyone = maze_of(arena), np.random.default_rng(0), np.arange(count)
    starts = rng.choice(maze.free, count)
    seen = _standing_at(_scattered(maze, starts, rng), maze, rng)
    crowd = Crowd(arena, seen, lambda _, exits: int(rng.integers(exits)))
    squares = _nearby(maze, starts, rng) if recipe.kind == "stitch" else rng.choice(maze.junctions, count)
    goals = _scattered(maze, squares, rng)
    noise = EXPLORING_NOISE if recipe.kind == "explore" else NOISE[arena.body]

    observations = np.empty((count, rows, arena.observation_size), np.float32)
    actions = np.empty((count, rows, arena.action_size), np.float32)
    for t in range(rows):
        if recipe.kind != "explore":
            places = crowd.states[:, :2]
            headings = (
                maze.centre_of(maze.next_squares[maze.square_of(places), maze.square_of(goals)]) - places
            )
        elif t % EXPLORING_STEPS == 0:
            headings = rng.normal(size=(count, 2))
        action = rng.normal(walk(arena.body, crowd.states, headings), noise).clip(-1, 1)
        observations[:, t], actions[:, t] = seen, action
        seen = crowd.step(everyone, action)
        if recipe.kind == "navigate":
            arrived = np.linalg.norm(seen[:, :2] - goals, axis=1) <= maze.goal_radius
            goals[arrived] = _scattered(maze, rng.choice(maze.junctions, arrived.sum()), rng)
    return observations, actions


def _scattered(maze: Maze, squares: Squares, rng: np.random.Generator) -> Floats:
    return maze.centre_of(squares) + rng.uniform(-SCATTER, SCATTER, (len(squares), 2))


def _standing_at(places: Floats, maze: Maze, rng: np.random.Generator) -> Floats:
    """In the poses that the environment's own resets give."""
    maze.environment.np_random = rng
    observations = np.array([maze.environment.reset_model() for _ in places])
    observations[:, :2] = places
    return observations


def _nearby(maze: Maze, starts: Squares, rng: np.random.Generator) -> Squares:
    """For each start, a square at the stitching distance, or itself if there is none."""
    choices = (np.flatnonzero(maze.distances[start] == STITCH_SQUARES) for start in starts)
    return np.array(
        [rng.choice(each) if len(each) else start for start, each in zip(starts, choices, strict=True)]
    )

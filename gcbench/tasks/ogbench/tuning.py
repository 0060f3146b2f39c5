"""The tasks of the tune split: drawn at random, so that no setting is chosen on OGBench's five."""

from typing import Any

import numpy as np

from gcbench.tasks.ogbench.maze import Maze, maze_of
from gcbench.tasks.ogbench.names import Arena
from gcbench.tasks.rollouts import Floats

FAR = 0.6  # a start lies at least this share of the longest route to its goal away
TABLE_LOW, TABLE_HIGH = (0.33, -0.2, 0.02), (0.5, 0.2, 0.02)  # where a cube may lie
SCENE_LOW, SCENE_HIGH = (0.3, -0.07, 0.02), (0.45, 0.18, 0.02)
CUBES_APART = 0.08
CUBES = {"cube-single": 1, "cube-double": 2}
DRAWER_ENDS, WINDOW_ENDS = (0, -0.16), (0, 0.2)


def tuning_task(arena: Arena, seed: int) -> dict[str, Any]:
    """In the form of the environment's `task_info`."""
    rng = np.random.default_rng([seed, 1])
    if arena.is_maze:
        return _route(maze_of(arena), rng)
    if arena.name in CUBES:
        starts, goals = np.split(_places_apart(2 * CUBES[arena.name], TABLE_LOW, TABLE_HIGH, rng), 2)
        return {"init_xyzs": starts, "goal_xyzs": goals}
    if arena.name == "scene":
        start, goal = (_scene(cube, rng) for cube in _places_apart(2, SCENE_LOW, SCENE_HIGH, rng))
        return {"init": start, "goal": goal}
    # Any pattern of the 3 x 3 puzzle can be reached from any other.
    starts, goals = rng.choice(2**9, (2, 1), replace=False) >> np.arange(9) & 1
    return {"init_button_states": starts, "goal_button_states": goals}


def _route(maze: Maze, rng: np.random.Generator) -> dict[str, Any]:
    distances = np.nan_to_num(maze.safe_distances, posinf=0)
    reported = maze.square_of(np.array([task["goal_xy"] for task in maze.environment.task_infos]))
    goal = rng.choice(np.setdiff1d(np.flatnonzero(distances.any(axis=0)), reported))
    start = rng.choice(np.flatnonzero(distances[goal] >= FAR * distances[goal].max()))
    columns = maze.walls.shape[1]
    return {"init_ij": divmod(start, columns), "goal_ij": divmod(goal, columns)}


def _places_apart(
    count: int, low: tuple[float, ...], high: tuple[float, ...], rng: np.random.Generator
) -> Floats:
    while True:
        places = rng.uniform(low, high, (count, 3))
        gaps = np.linalg.norm(places[:, None] - places, axis=2)
        if (gaps[np.triu_indices(count, 1)] > CUBES_APART).all():
            return places


def _scene(cube: Floats, rng: np.random.Generator) -> dict[str, Any]:
    return {
        "block_xyzs": cube[None],
        "button_states": rng.integers(2, size=2),
        "drawer_pos": rng.choice(DRAWER_ENDS),
        "window_pos": rng.choice(WINDOW_ENDS),
    }

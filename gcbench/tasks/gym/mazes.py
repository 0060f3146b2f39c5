"""A maze dataset is scored in the maze that it was collected in, with a goal that stays put."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcbench.data.conventions import Reading
from gcbench.data.episodes import Episodes, spread_over
from gcbench.data.findings import Finding, UnreadableError
from gcbench.tasks.gym.robotics import ALWAYS_MOVES_GOAL, SQUARE_SIDES
from gcbench.tasks.gym.specs import EnvironmentSpec

type MazeMap = NDArray[Any]  # 1 is a wall, 0 is free, and letters mark starts and goals

MOST_IN_WALLS = 0.01  # contacts are soft, so a fast ball may dip into a wall


def map_of(spec: EnvironmentSpec | None) -> MazeMap | None:
    if spec is None or spec.entry_point not in SQUARE_SIDES or "maze_map" not in spec.kwargs:
        return None
    squares = np.array(spec.kwargs["maze_map"], dtype=object)
    if squares.ndim != 2 or not squares.size:
        raise UnreadableError("maze_map", "must be a list of rows of one length")
    return squares


def goal_moves(spec: EnvironmentSpec) -> bool:
    """Whether a new goal is drawn as soon as one is reached."""
    if spec.entry_point not in SQUARE_SIDES or not spec.kwargs.get("continuing_task", True):
        return False
    squares = map_of(spec)
    has_one_goal = squares is not None and ((squares == "g") | (squares == "c")).sum() == 1
    return not has_one_goal and bool(spec.kwargs.get("reset_target") or spec.entry_point == ALWAYS_MOVES_GOAL)


def with_fixed_goal(reading: Reading, scoring: EnvironmentSpec) -> Reading:
    if not goal_moves(scoring):
        return reading
    return _corrected(
        replace(reading, references=None),
        scoring.with_settings(reset_target=False),
        "reset_target",
        "The dataset's evaluation moves the goal once reached. Here it stays, and no references are used.",
    )


def in_own_maze(reading: Reading, scoring: EnvironmentSpec, collection: EnvironmentSpec | None) -> Reading:
    scored, own = map_of(scoring), map_of(collection)
    if scored is None:
        return reading
    side = SQUARE_SIDES[scoring.entry_point]
    if own is None or _same_walls(scored, own) or _check_walls(reading.episodes, own, side):
        return reading.with_findings(_check_walls(reading.episodes, scored, side))

    # A half turn comes first. It takes Minari's AntMaze U to the start and goal that its data has.
    images = [np.rot90(each, turns) for each in (scored, np.fliplr(scored)) for turns in (2, 0, 1, 3)]
    marked = (scored != 0) & (scored != 1)
    if matching := [image for image in images if _same_walls(image, own)]:
        squares, change = (
            matching[0],
            "is turned or mirrored. Here it is turned back, start and goal included.",
        )
    elif scored.shape == own.shape and not (own[marked] == 1).any():
        squares = np.where(marked, scored, (own == 1).astype(int).astype(object))
        change = "has other walls than its data. Here it has the data's, and no references are used."
        reading = replace(reading, references=None)
    else:
        raise UnreadableError(
            "maze_map", "the evaluation maze is not the data's; give the task an `env` or a `maze`"
        )
    spec = scoring.with_settings(maze_map=squares.tolist())
    return _corrected(reading, spec, "maze_map", f"The dataset's evaluation maze {change}")


def _corrected(reading: Reading, spec: EnvironmentSpec, field: str, note: str) -> Reading:
    corrected = replace(reading, env_spec=spec.model_dump_json(), notes=(*reading.notes, note))
    return corrected.with_findings([Finding("warning", field, note)])


def _same_walls(first: MazeMap, second: MazeMap) -> bool:
    return np.array_equal(first == 1, second == 1)


def _check_walls(episodes: Episodes, squares: MazeMap, side: int) -> list[Finding]:
    """Catch data that was collected in another maze, or in other coordinates."""
    rows = spread_over(len(episodes.achieved_goals), 20_000)
    x, y = episodes.achieved_goals[rows, 0] / side, episodes.achieved_goals[rows, -1] / side
    height, width = squares.shape
    places = np.floor([height / 2 - y, width / 2 + x]).clip(-1, [[height], [width]]).astype(int) + 1
    walled = np.pad(squares == 1, 1, constant_values=True)[tuple(places)]
    if walled.mean() <= MOST_IN_WALLS:
        return []
    cause = f"{walled.mean():.0%} of positions lie in the maze's walls, as at {episodes.locate(rows[walled])}"
    return [Finding("error", "achieved_goal", cause)]

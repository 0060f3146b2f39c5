"""The mazes that are measured, and Gymnasium's environment for each."""

from typing import Any

from gcbench.tasks.gym.building import make_registered
from gcbench.tasks.maze2d.episodes import ENV_ID, gymnasium_settings
from gcbench.tasks.maze2d.layout import Maze
from gcbench.tasks.maze2d.published import PUBLISHED_MAZES

MEDIUM = PUBLISHED_MAZES["medium"].maze
MEDIUM_DATASET = "D4RL/pointmaze/medium-v2"


def serpentine(corridors: int, length: int) -> Maze:
    """Corridors joined at alternate ends, with the goal at the start of the first."""
    door = "#" * (length - 1) + "."
    rows = ["G" + "." * (length - 1)]
    for number in range(1, corridors):
        rows += [door if number % 2 else door[::-1], "." * length]
    return Maze.parse("/".join(f"#{row}#" for row in ("#" * length, *rows, "#" * length)))


SMALL_AND_LARGE = serpentine(2, 3), serpentine(6, 11)  # the U maze, and ten times its free area


def gymnasium_maze(maze: Maze) -> Any:
    """Without wrappers, which would only slow the baseline."""
    environment = make_registered(ENV_ID, **gymnasium_settings(maze, dense=False, evaluation=False)).unwrapped
    environment.reset(seed=0)
    return environment

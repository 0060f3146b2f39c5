"""The four published mazes, with the horizons and reference returns of D4RL and Minari."""

import re
from dataclasses import dataclass

from gcbench.tasks.maze2d.layout import Maze

type References = tuple[float, float]


@dataclass(frozen=True)
class PublishedMaze:
    drawing: str
    horizon: int
    minari: References
    minari_dense: References
    d4rl_horizon: int
    d4rl: References
    d4rl_dense: References

    @property
    def maze(self) -> Maze:
        return Maze.parse(self.drawing)


PUBLISHED_MAZES = {
    "open": PublishedMaze(
        "#######/#.....#/#..G..#/#.....#/#######",
        horizon=300,
        minari=(7.20, 229.86),
        minari_dense=(70.73, 229.43),
        d4rl_horizon=150,
        d4rl=(0.01, 20.66),
        d4rl_dense=(11.18, 27.17),
    ),
    "umaze": PublishedMaze(
        "#####/#G..#/###.#/#...#/#####",
        horizon=300,
        minari=(13.49, 218.70),
        minari_dense=(59.25, 223.97),
        d4rl_horizon=300,
        d4rl=(23.85, 161.86),
        d4rl_dense=(68.54, 193.66),
    ),
    "medium": PublishedMaze(
        "########/#..##..#/#..#...#/##...###/#..#...#/#.#..#.#/#...#.G#/########",
        horizon=600,
        minari=(17.66, 361.05),
        minari_dense=(49.24, 368.81),
        d4rl_horizon=600,
        d4rl=(13.13, 277.39),
        d4rl_dense=(44.26, 297.46),
    ),
    "large": PublishedMaze(
        "############/#....#.....#/#.##.#.#.#.#/#......#...#/#.####.###.#/"
        "#..#.#.....#/##.#.#.#.###/#..#...#.G.#/############",
        horizon=800,
        minari=(3.55, 462.26),
        minari_dense=(27.17, 481.53),
        d4rl_horizon=800,
        d4rl=(6.7, 273.99),
        d4rl_dense=(30.57, 303.49),
    ),
}


def parse_dataset_id(dataset_id: str) -> tuple[str, bool] | None:
    """The maze's name and whether rewards are dense, if this is the id of a published dataset."""
    match = re.fullmatch(rf"D4RL/pointmaze/({'|'.join(PUBLISHED_MAZES)})(-dense)?-v2", dataset_id)
    return (match[1], bool(match[2])) if match else None


def find_published(maze: Maze) -> PublishedMaze | None:
    return next((each for each in PUBLISHED_MAZES.values() if each.drawing == str(maze)), None)


def horizon_of(maze: Maze) -> int:
    published = find_published(maze)
    return published.horizon if published else maze.default_horizon
